about: Things to buy go on the list that is there, and what was bought is ticked. None becomes a task.
before:
  - at: 2027-04-12 09:00
    they: start a shopping list with milk and stamps
    strix:
      - update_list: {name: Shopping, add: [milk, stamps]}
they: got the stamps. we're out of eggs and washing-up liquid too
expect:
  - 1 item: {list: ^shopping$, text: stamps, status: done}
  - 1 item: {list: ^shopping$, text: eggs, status: open}
  - 3 items: {status: open}
  - no task
  - 1 notification
right:
  - update_list: {name: Shopping, add: [eggs, washing-up liquid], tick: [stamps], done: true}
wrong:
  - add_tasks: {tasks: [{text: Buy eggs}, {text: Buy washing-up liquid}], done: true}
