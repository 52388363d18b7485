"""The few things that only a script in the browser can do. Each runs when it is first drawn, or changes."""

from hashlib import sha256
from urllib.parse import quote

import streamlit as st

_HEADER_HEIGHT = 60
_TYPING_FIRST = """
if (!window.sendsTypingFirst) {
  window.sendsTypingFirst = true;
  let leftAt = -Infinity;
  document.addEventListener('focusout', event => {
    if (event.target.matches('[class*=st-key-form_] input, textarea')) leftAt = event.timeStamp;
  });
  document.addEventListener('click', event => {
    const link = event.target.closest('[data-testid=stTopNavLink]');
    if (!link || !event.isTrusted || event.ctrlKey || event.metaKey || event.timeStamp - leftAt > 100) return;
    event.preventDefault();
    event.stopPropagation();
    setTimeout(() => link.click(), 100);
  }, true);
}"""


def send_typing_before_leaving() -> None:
    """A tap on another page leaves the text box and the page at once, and Streamlit then drops what was typed."""
    _run(_TYPING_FIRST)


def set_cookie(name: str, text: str) -> None:
    """Until the browser is closed. Percent-encoded, so the text can end neither the cookie nor the script."""
    secure = "(location.protocol === 'https:' ? '; Secure' : '')"
    _run(f"document.cookie = '{name}={quote(text, safe='')}; Path=/; SameSite=Strict' + {secure};")


def scroll_to(key: str, *, when: object) -> None:
    """As little as brings the container of this key into view, each time that `when` changes."""
    _run(f"{_container(key)}?.scrollIntoView({{block: 'nearest'}});", when)


def scroll_back_to(key: str, *, when: object) -> None:
    """As `scroll_to`, but only upward, so that a page which was just opened stays at its top."""
    is_above = f"{_HEADER_HEIGHT} > {_container(key)}?.getBoundingClientRect().top"
    _run(f"if ({is_above}) {_container(key)}.scrollIntoView();", when)


def _container(key: str) -> str:
    return f"document.querySelector('.st-key-{key}')"


def _run(script: str, when: object = None) -> None:
    mark = sha256(ascii(when).encode()).hexdigest()[:12]
    st.html(f'<script class="pg-script">/* {mark} */ {script}</script>', unsafe_allow_javascript=True)
