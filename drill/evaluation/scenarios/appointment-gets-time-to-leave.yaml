about: An appointment comes with a reminder to leave in time.
they: dentist is at 3 today, it's a 30 minute drive
expect:
  - a reminder: {new: yes, due: 2027-04-14 14:00 .. 2027-04-14 14:30}
  - 1 notification
right:
  - set_reminder:
      text: Dentist
      when: 3pm
      leads: [{text: Get your keys and leave for the dentist, when: 40m before}]
      done: true
wrong:
  - set_reminder: {text: Dentist, when: 3pm, done: true}
