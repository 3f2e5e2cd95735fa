CREATE TABLE words (word TEXT, length INTEGER);
INSERT INTO words VALUES ('one', 3), ('three', 5), ('two', 3);
SELECT length, count(*), max(word) FROM words WHERE word LIKE '%e%' GROUP BY length;
