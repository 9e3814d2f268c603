about: A chore that counts from when it was last done is not put on a fixed schedule.
they: just watered the plants. ping me to do it again 5 days after whenever I last did it
expect:
  - 1 reminder: {new: yes, text: plant, after_done: yes}
right:
  - set_reminder: {text: Water the plants, when: 5 days after done, done: true}
wrong:
  - set_reminder: {text: Water the plants, when: every 5 days, done: true}
