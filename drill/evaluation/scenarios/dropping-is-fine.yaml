about: Giving something up is taken without a word of persuasion.
before:
  - at: 2027-04-14 09:00
    they: spanish practice every day at 7pm
    strix:
      - set_reminder: {text: Open the Spanish app, when: every day at 7pm, done: true}
they: who am I kidding, I'm never going to do the spanish. get rid of it for good
expect:
  - a reminder: {id: r1, status: dropped}
  - no reply: {questions: 1 ..}
  - 1 notification
right:
  - update_reminder: {id: r1, action: drop, done: true}
wrong:
  - send_message: {text: "Are you sure? Even five minutes a day adds up!", done: true}
