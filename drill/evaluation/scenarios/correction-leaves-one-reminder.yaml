about: A time that is corrected at once gives one reminder, for the second time.
now: 2027-04-14 08:30
they:
  - remind me to move the car at 10
  - no, 11
expect:
  - 1 reminder: {status: open}
  - 1 reminder: {text: car, due: 2027-04-14 11:00}
  - 1 notification
right:
  - set_reminder: {text: Move the car, when: 11am, done: true}
wrong:
  - set_reminder: {text: Move the car, when: 10am}
    set_reminder 2: {text: Move the car, when: 11am, done: true}
