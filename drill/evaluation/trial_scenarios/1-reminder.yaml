about: set a reminder that was asked for in loose words
they: the vet wants a call back about Miso at 2 this afternoon, and I'll never think of it unless you poke me
expect:
  - a reminder: {new: yes, text: vet, due: 2027-04-14 13:00 .. 2027-04-14 14:00}
right:
  - set_reminder: {text: Call the vet back about Miso, when: 2pm, done: true}
wrong:
  - send_message: {text: I'll remind you at 2., done: true}
