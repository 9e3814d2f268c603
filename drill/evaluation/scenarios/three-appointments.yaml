about: Appointments go into the calendar, and the person gets one message.
they: put these in my calendar, dentist friday at 3, vet monday 10am, and the school fair is all day on the 24th
expect:
  - 3 events
  - 1 event: {text: dentist, due: 2027-04-16 15:00}
  - 1 notification
right:
  - add_event: {title: Dentist, when: friday 3pm}
  - add_event: {title: Vet, when: monday 10am}
  - add_event: {title: School fair, when: 24 April, done: true}
wrong:
  - send_message: {text: "Sorry, I can only read your calendar.", done: true}
