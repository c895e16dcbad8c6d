-- Several packets may wait for one session, and a row stays to say what became of its packet.
-- An empty `session` still means the agent's next new one. `arrival` is emptied once the packet no longer waits.
CREATE TABLE packet_queue (
    root    TEXT NOT NULL,
    agent   TEXT NOT NULL,
    session TEXT NOT NULL,
    packet  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    status  TEXT NOT NULL,
    arrival TEXT NOT NULL,
    PRIMARY KEY (root, agent, session, packet)
);

INSERT INTO packet_queue
SELECT root, agent, session, ifnull(iif(json_valid(arrival), arrival ->> 'packet', NULL), ''), at, 'waiting', arrival
FROM handovers;

DROP TABLE handovers;
ALTER TABLE packet_queue RENAME TO handovers;
