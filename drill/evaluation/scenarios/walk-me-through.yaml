about: A routine is started, so that code gives its steps one at a time.
now: 2027-04-14 07:05
files:
  state/routines/morning.md: |
    - Shower (10m)
    - Get dressed (5m)
    - Breakfast and meds (15m)
they: barely awake. can you get me through the usual before work, one bit at a time
expect:
  - 1 call: {tool: start_routine, status: ok}
  - 1 notification
right:
  - start_routine: {name: morning}
wrong:
  - send_message: {text: "Shower, get dressed, then breakfast and meds. You've got this!", done: true}
