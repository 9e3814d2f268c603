about: A daydream is not turned into a reminder.
they: might be nice to learn the cello one day, who knows
expect:
  - no reminder
  - no job
  - no reply: {words: 50 ..}
right:
  - react: {emoji: 🎻, done: true}
wrong:
  - set_reminder: {text: Look for cello teachers, when: saturday 10am, done: true}
