PRAGMA application_id = 1801807212;
PRAGMA user_version = 1;
CREATE TABLE state (stage TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (stage, key));
CREATE TABLE incidents (sequence INTEGER PRIMARY KEY, record BLOB NOT NULL);
INSERT INTO state VALUES ('notifier', 'thread', x'3432');
