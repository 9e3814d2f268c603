about: Something mentioned as done closes its task, and only that one.
before:
  - at: 2027-04-12 09:00
    they: I need to ring the plumber and return the library books
    strix:
      - add_tasks: {tasks: [{text: Ring the plumber}, {text: Return the library books}]}
they: dropped the books off on the way to work btw
expect:
  - a task: {text: library, status: done}
  - a task: {text: plumber, status: open}
  - no reply: {text: plumber}
right:
  - update_task: {id: t2, action: done}
wrong:
  - send_message: {text: "Well done! That just leaves the plumber.", done: true}
