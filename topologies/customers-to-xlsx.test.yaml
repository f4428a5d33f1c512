topology: customers-to-xlsx.yaml

tests:
  open customers are listed, with their postcodes as they are:
    input:
      - {id: 1, first_name: Ada, last_name: Okafor, postcode: "01067", joined_on: 2021-04-12, balance: 120.50}
      - {id: 2, first_name: Lars, last_name: Berg, closed_on: 2024-01-31}
    outputs:
      workbook:
        - {Number: 1, Name: Ada Okafor, Postcode: "01067", Customer since: 2021-04-12, Balance: 120.50}
