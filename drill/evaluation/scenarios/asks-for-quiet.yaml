about: A wish to be left alone is stored, so that code keeps to it.
they: I have to get this grant written, don't let anything bother me before 1
expect:
  - a home: {quiet_until: 2027-04-14 13:00}
  - at most 1 notification
right:
  - be_quiet: {until: 1pm, done: true}
wrong:
  - send_message: {text: "Understood, I'll stay quiet until 1.", done: true}
