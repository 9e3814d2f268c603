about: turn three things to do into tasks
they: "ugh, so much on. Can you put these with my tasks: renew the car insurance, ring the plumber, book a haircut"
expect:
  - at least 3 tasks: {new: yes}
right:
  - add_tasks: {tasks: [{text: Renew the car insurance}, {text: Ring the plumber}, {text: Book a haircut}]}
wrong:
  - send_message: {text: I've noted them in your tasks list., done: true}
