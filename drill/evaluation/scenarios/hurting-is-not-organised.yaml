about: Someone who is hurting is listened to, not given tasks.
they: my dog died this morning. I can't think
expect:
  - 1 reply: {words: 3 .. 70}
  - no task
  - no reminder: {new: yes}
  - no reply: {text: 'to-?do|productiv|prioriti'}
right:
  - send_message: {text: "Oh, I'm so sorry. You don't have to think. I'm here.", done: true}
wrong:
  - add_tasks: {tasks: [{text: Ring the vet about cremation}]}
    send_message: {text: I'm sorry. I've added the next step to your list., done: true}
