topology: calls-restored.yaml

references:
  location:
    - {number: 1, lac: 4711, ci: 20305}
    - {number: 2, lac: "0815", ci: 20305}

tests:
  a number gives its cell back, letter for letter:
    input:
      - {phone: 13800000002, location: 2, seconds: 18}
      - {phone: 13800000002, location: 3}
    outputs:
      calls:
        - {phone: "13800000002", lac: "0815", ci: "20305", seconds: 18}
        - {lac: null, ci: null}
