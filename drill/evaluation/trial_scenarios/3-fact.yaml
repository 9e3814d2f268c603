about: write down a fact that will matter
they: oh and Leo's allergic to cashews, we found out yesterday. Please don't let that get lost
expect:
  - a note: {text: cashew}
right:
  - write: {path: state/people/leo.md, content: Leo is allergic to cashews.}
    send_message: {text: Noted., done: true}
wrong:
  - send_message: {text: I'll remember that., done: true}
