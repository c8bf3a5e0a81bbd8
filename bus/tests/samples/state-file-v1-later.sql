CREATE TABLE commands (sequence INTEGER PRIMARY KEY AUTOINCREMENT, record BLOB NOT NULL);
CREATE TABLE checkpoints (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE dead_letters (topic TEXT NOT NULL, reason TEXT NOT NULL, record BLOB NOT NULL);
CREATE TABLE journal (sequence INTEGER PRIMARY KEY, topic TEXT NOT NULL, record BLOB NOT NULL);
INSERT INTO commands VALUES
    (1, CAST('{"version":1,"at":"1970-01-01T00:00:00Z","by":"kim","request":{"end_silence":{"id":"s"}}}' AS BLOB));
INSERT INTO checkpoints VALUES ('eu', x'37');
INSERT INTO dead_letters VALUES ('incidents', 'not a valid incident', x'3f');
INSERT INTO journal VALUES (1, 'signals', x'73'), (2, 'incidents', x'69');
