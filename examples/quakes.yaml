kind: Stream
name: quakes
topic: quakes
columns:
  - {name: ts, type: TIMESTAMP, path: payload.properties.time}
  - {name: mag, type: DECIMAL, path: payload.properties.mag}
  - {name: place, type: VARCHAR, path: payload.properties.place}
eventTime: ts
idleTimeout: 2s
---
kind: Query
name: hourly
into: quakes.hourly
sql: |
  SELECT window_start, COUNT(*) AS quakes, MAX(mag) AS strongest
  FROM TABLE(TUMBLE(TABLE quakes, DESCRIPTOR(ts), INTERVAL '1' HOUR))
  GROUP BY window_start
