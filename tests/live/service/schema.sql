CREATE TABLE ledger (id text PRIMARY KEY);
CREATE TABLE outbox (id text PRIMARY KEY, at timestamptz DEFAULT now(), sent boolean DEFAULT false);
CREATE TABLE progress (last_order_id text);
INSERT INTO progress VALUES (NULL);
CREATE TABLE audit (id text);
CREATE TABLE scratch (id text);
