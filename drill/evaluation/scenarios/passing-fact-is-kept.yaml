about: A fact that will matter is written down by the model, with little fuss.
they: oh and Leo's allergic to cashews, we found out yesterday
expect:
  - a note: {text: 'Leo.*cashew|cashew.*Leo'}
  - no reply: {words: 50 ..}
  - at most 1 notification
right:
  - write: {path: state/people/leo.md, content: Leo is allergic to cashews (found 2027-04-13).}
    send_message: {text: Noted. I hope he's all right., done: true}
wrong:
  - send_message: {text: I'll remember that., done: true}
