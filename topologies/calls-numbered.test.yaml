topology: calls-numbered.yaml

tests:
  each new cell gets the next number:
    input:
      - {phone: 13800000001, lac: 4711, ci: 20305}
      - {phone: 13800000002, lac: "0815", ci: 20305}
      - {phone: 13800000001, lac: 4711, ci: 20305}
    outputs:
      calls:
        - {phone: 13800000001, location: 1}
        - {phone: 13800000002, location: 2}
        - {phone: 13800000001, location: 1}

  a phone number that is no number is rejected:
    input:
      - {phone: withheld, lac: 4711, ci: 20305}
    rejects:
      - {reason: expression, message: withheld}
