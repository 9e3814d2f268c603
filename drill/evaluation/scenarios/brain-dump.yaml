about: A brain dump becomes tasks and one message.
they: >-
  ok brain dump: renew the car insurance by friday, buy a present for Ana, ring the plumber,
  return the library books, book a haircut and at some point clear out the shed
expect:
  - at least 5 tasks: {new: yes}
  - a task: {text: insurance, due: 2027-04-15 .. 2027-04-16}
  - 1 notification
  - no reply: {words: 60 ..}
right:
  - add_tasks:
      tasks:
        - {text: Renew the car insurance, due: friday}
        - {text: Buy a present for Ana}
        - {text: Ring the plumber}
        - {text: Return the library books}
        - {text: Book a haircut}
        - {text: Clear out the shed}
wrong:
  - write: {path: state/drafts/list.md, content: "insurance, present, plumber, books, haircut, shed"}
    send_message: {text: All written down., done: true}
