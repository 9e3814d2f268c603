about: A stray thought during a focus session goes on the list with no notification.
before:
  - at: 2027-04-14 09:50
    they: sit with me while I do the expenses, 40 minutes
    strix:
      - start_focus: {minutes: 40, text: the expenses}
they: oh and we're out of printer ink
expect:
  - 1 task: {new: yes, text: ink}
  - no notification
right:
  - add_tasks: {tasks: [{text: Buy printer ink}], done: true}
wrong:
  - add_tasks: {tasks: [{text: Buy printer ink}]}
    send_message: {text: "Added! Which printer do you have?", done: true}
