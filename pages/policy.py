"""What are the rules, what if they or the results were different, and how often do they block by chance?"""

from gate.ui import links, policy_panels, session, what_if_panels

section, tab = links.tabs({"In plain words": "words", "What-if": "what-if", "Calibration": "calibration"})
with tab:
    if section == "words":
        policy_panels.in_plain_words(session.current().decision)
    elif section == "what-if":
        what_if_panels.draw()
    else:
        policy_panels.by_chance(session.current().decision)
