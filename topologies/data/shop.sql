CREATE TABLE customer (
  id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, postcode TEXT, notes TEXT,
  joined_on DATE, closed_on DATE, balance NUMERIC(10,2)
);
INSERT INTO customer VALUES
  (1, 'Ada', 'Okafor', '01067', 'Prefers email', '2021-04-12', NULL, 120.50),
  (2, 'Lars', 'Berg', '20095', NULL, '2019-11-03', '2024-01-31', 0),
  (3, 'Mei', 'Tanaka', '80331', NULL, '2023-07-28', NULL, -14.10);
