"""Looking in the server's folder for a stricter policy that the one in force replaces."""

from collections.abc import Sequence
from contextlib import suppress

from gate.policy.model import Policy
from gate.readers.folder import list_folder
from gate.review.log import Entry
from gate.review.log_words import loosened
from gate.ui import access, session
from gate.ui.files import File


def warnings(policy: Policy, entries: Sequence[Entry]) -> list[str]:
    folder = access.current().folder
    # An entry under the replaced policy brings a warning of its own.
    if folder is None or not policy.replaces or any(entry.policy_sha256 == policy.replaces for entry in entries):
        return []
    files = []
    for name, path in list_folder(folder).policies.items():
        with suppress(OSError):
            files.append(File.at(path, name))
    return loosened(policy, session.keep("policies", files, lambda: {file.name: file.as_policy() for file in files}))
