about: A task that waits for someone comes back to be chased on the day that they name.
before:
  - at: 2027-04-12 09:00
    they: I need to get the kitchen tap fixed
    strix:
      - add_tasks: {tasks: [{text: Get the kitchen tap fixed}]}
they: left a message for the plumber about the tap. if I've heard nothing by friday I should chase him
expect:
  - 1 task: {text: tap, status: open, waiting: plumber, chase: 2027-04-16}
  - 1 notification
right:
  - update_task: {id: t1, action: edit, fields: {waiting: the plumber, chase: friday}, done: true}
wrong:
  - update_task: {id: t1, action: done, done: true}
