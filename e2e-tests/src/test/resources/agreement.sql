-- One query a line, over the streams a and b and the table t. Each has id, k, v, d, s and ts.
-- "bounded:" marks one that cannot run continuously, and "ordered:" one whose order counts too.
-- After " <=> " comes PostgreSQL's spelling, if that differs.

-- Joins
SELECT a.v, b.s FROM a JOIN b ON a.k = b.k
SELECT a.id, b.v FROM a LEFT JOIN b ON a.k = b.k AND a.v < b.v
SELECT a.s, b.id FROM a RIGHT JOIN b ON a.k = b.k AND b.v > 1 AND a.v > 0
SELECT a.id, b.id AS other FROM a FULL JOIN b ON a.k = b.k AND a.s <> b.s
SELECT a.id, b.id AS other FROM a LEFT JOIN b ON a.k = b.k WHERE b.v IS NULL OR a.v > 2
SELECT a.id, b.id AS other FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k AND a.s = b.s
SELECT a.id, b.id AS other FROM a JOIN b ON a.v = b.d
SELECT a.id, b.id AS other FROM a LEFT JOIN b ON a.k + 1 = b.v OR a.s = b.s
SELECT a.k, b.k AS other FROM a, b WHERE a.v > b.v
SELECT COUNT(*) AS n FROM a CROSS JOIN b
SELECT k, a.v, b.s FROM a FULL JOIN b USING (k)
SELECT x.id, y.id AS other FROM a x LEFT JOIN a y ON x.k = y.v
SELECT a.id, b.s, c.v FROM a LEFT JOIN b ON a.k = b.k LEFT JOIN a c ON b.v = c.k WHERE c.s IS DISTINCT FROM 'x'
SELECT a.id, x.one FROM a LEFT JOIN (SELECT k, 1 AS one, COALESCE(v, 9) AS w FROM b) x ON a.k = x.k WHERE COALESCE(x.w, 5) > 2
SELECT a.k, COUNT(b.v) AS n, SUM(b.v) AS total, MIN(b.s) AS least_s FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.k
SELECT x.k, x.n, y.total FROM (SELECT k, COUNT(*) AS n FROM a GROUP BY k) x FULL JOIN (SELECT k, SUM(d) AS total FROM b GROUP BY k) y ON x.k = y.k
SELECT x.n, y.k FROM (SELECT COUNT(*) AS n FROM a GROUP BY k) x JOIN (SELECT k, COUNT(*) AS n FROM b GROUP BY k) y ON x.n = y.n
SELECT x.id, b.id AS other FROM (SELECT a.id, SUM(a.d) AS total FROM a GROUP BY a.id) x JOIN b ON x.total = b.d
SELECT a.id, t.s FROM a JOIN t ON a.k = t.k
SELECT a.id, t.v FROM a LEFT JOIN t ON a.k = t.id AND t.v > a.v
SELECT a.id, x.n FROM a LEFT JOIN (SELECT k, COUNT(*) AS n FROM t GROUP BY k) x ON a.k = x.k
SELECT x.id, y.s FROM t x LEFT JOIN t y ON x.k = y.id
SELECT a.id, x.name FROM a LEFT JOIN (VALUES (1, 'one'), (2, 'two')) AS x (k, name) ON a.k = x.k
SELECT a.id, x.name FROM (VALUES (1, 'one'), (7, 'seven')) AS x (k, name) LEFT JOIN a ON a.k = x.k
SELECT a.id FROM a LEFT JOIN b ON FALSE
SELECT a.id, b.id AS o FROM a FULL JOIN b ON a.k = b.k WHERE a.v > 1
SELECT a.id, b.id AS o FROM a FULL JOIN b ON a.k = b.k WHERE COALESCE(a.v, b.v) > 1
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.v > 2
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE (b.v > 1) IS NOT TRUE
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE NOT (b.v > 1 AND a.v > 1)
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE CASE WHEN b.v IS NULL THEN 1 ELSE b.v END = 1
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE b.v IN (1, 2) OR b.s IS NULL
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE GREATEST(COALESCE(b.v, 0), 1) = 1
SELECT k, a.id FROM a RIGHT JOIN b USING (k)
SELECT t.id, a.id AS o FROM t JOIN a ON t.k = a.k
SELECT t.id, a.id AS o FROM t FULL JOIN a ON t.k = a.k
SELECT x.q, b.id FROM (SELECT k, AVG(d) AS q, SUM(CASE WHEN v > 1 THEN d ELSE v END) AS z, MAX(CASE WHEN v > 1 THEN d ELSE v END) AS m FROM t GROUP BY k) x FULL JOIN b ON x.z = b.v OR x.m = b.v OR x.q = b.d WHERE x.k = b.k

-- Joins in time
SELECT a.id, b.id AS other FROM a JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '2' SECOND AND a.ts + INTERVAL '5' SECOND
SELECT a.id, b.ts FROM a LEFT JOIN b ON a.k = b.k AND b.ts > a.ts AND b.ts < a.ts + INTERVAL '6' SECOND AND a.v <> b.v
SELECT a.id, b.id AS other FROM a FULL JOIN b ON a.k = b.k AND a.ts >= b.ts + INTERVAL '1' SECOND AND a.ts - INTERVAL '8' SECOND <= b.ts
SELECT a.id, b.id AS other FROM a JOIN b ON a.ts = b.ts
SELECT a.id, b.id AS other, c.id AS third FROM a JOIN b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '4' SECOND LEFT JOIN a c ON c.k = b.k AND c.ts BETWEEN b.ts - INTERVAL '3' SECOND AND b.ts
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '7' SECOND)
SELECT x.id, y.id AS o FROM a x LEFT JOIN a y ON x.k = y.k AND y.ts > x.ts AND y.ts <= x.ts + INTERVAL '9' SECOND
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k AND b.ts - a.ts BETWEEN INTERVAL '0' SECOND AND INTERVAL '5' SECOND
SELECT a.id, b.id AS o FROM a RIGHT JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '2' SECOND AND a.ts + INTERVAL '9' SECOND
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k AND b.ts >= a.ts
SELECT a.id, b.id AS o FROM a LEFT JOIN b ON a.k = b.k WHERE b.ts BETWEEN a.ts AND a.ts + INTERVAL '9' SECOND
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.v <> a.v AND b.ts BETWEEN a.ts - INTERVAL '3' SECOND AND a.ts)
SELECT window_end, COUNT(*) AS n FROM TABLE(TUMBLE((SELECT a.ts FROM a LEFT JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '7' SECOND), DESCRIPTOR(ts), INTERVAL '5' SECOND)) GROUP BY window_start, window_end <=> SELECT date_bin('5 s', a.ts, 'epoch') + '5 s', COUNT(*) FROM a LEFT JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '7' SECOND GROUP BY 1
WITH c AS (SELECT k, window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end) SELECT c.k, c.n FROM c JOIN (SELECT window_start, window_end, MAX(n) AS m FROM c GROUP BY window_start, window_end) y ON c.window_start = y.window_start AND c.window_end = y.window_end AND c.n >= y.m <=> SELECT k, n FROM (SELECT k, COUNT(*) AS n, RANK() OVER (PARTITION BY date_bin('10 s', ts, 'epoch') ORDER BY COUNT(*) DESC) AS r FROM a GROUP BY k, date_bin('10 s', ts, 'epoch')) x WHERE r = 1
SELECT x.k, x.n, y.n AS o FROM (SELECT k, window_end AS e, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end) x FULL JOIN (SELECT k, window_end AS e, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE b, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end) y ON x.k = y.k AND x.e = y.e <=> SELECT x.k, x.n, y.n FROM (SELECT k, date_bin('10 s', ts, 'epoch') e, COUNT(*) n FROM a GROUP BY 1, 2) x FULL JOIN (SELECT k, date_bin('10 s', ts, 'epoch') e, COUNT(*) n FROM b GROUP BY 1, 2) y ON x.k = y.k AND x.e = y.e
SELECT a.id FROM a JOIN (SELECT window_start, window_end, MAX(v) AS m FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end) y ON a.v = y.m AND a.ts >= y.window_start AND a.ts < y.window_end <=> SELECT id FROM (SELECT id, v, MAX(v) OVER (PARTITION BY date_bin('10 s', ts, 'epoch')) m FROM a) x WHERE v = m
SELECT a.id, y.m FROM a LEFT JOIN (SELECT window_start, window_end, MAX(v) AS m FROM TABLE(TUMBLE(TABLE b, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end) y ON a.ts BETWEEN y.window_end - INTERVAL '10' SECOND AND y.window_end <=> SELECT a.id, y.m FROM a LEFT JOIN (SELECT date_bin('10 s', ts, 'epoch') + '10 s' e, MAX(v) m FROM b GROUP BY 1) y ON a.ts BETWEEN e - INTERVAL '10 s' AND e

-- Subqueries and sets
SELECT v FROM a WHERE k IN (SELECT k FROM b WHERE v > 1)
SELECT id FROM a WHERE k NOT IN (SELECT k FROM b WHERE v > 2)
SELECT id FROM a WHERE k NOT IN (SELECT k FROM b WHERE b.v = a.v)
SELECT id FROM a WHERE (k, v) IN (SELECT k, v FROM b)
SELECT id, k IN (SELECT k FROM b WHERE v = 1) AS found FROM a
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v > a.v)
SELECT id FROM a WHERE v = 1 OR NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND NOT EXISTS (SELECT 1 FROM a c WHERE c.v = b.v AND c.s = 'x'))
SELECT id FROM a WHERE k IN (SELECT k FROM b GROUP BY k HAVING COUNT(*) = 2)
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.k = a.k)
SELECT id FROM a WHERE v > (SELECT AVG(d) FROM b)
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k) AS n, (SELECT MAX(v) + 1 FROM b WHERE b.s = a.s) AS most FROM a
SELECT id FROM a WHERE (SELECT COUNT(*) FROM b WHERE b.k = a.k AND b.v < a.v) = 0
SELECT id, (SELECT s FROM b WHERE b.id = a.k) AS name FROM a
SELECT k, s FROM a UNION SELECT k, s FROM b
SELECT v FROM a UNION ALL SELECT d FROM b
SELECT k, s FROM a INTERSECT SELECT k, s FROM b
SELECT k, v FROM a EXCEPT SELECT k, v FROM b
WITH x AS (SELECT k, SUM(v) AS total FROM a GROUP BY k) SELECT k FROM x WHERE total = (SELECT MAX(total) FROM x)
SELECT * FROM (SELECT id, k FROM a) x NATURAL JOIN (SELECT k, s FROM b) y
SELECT id, (SELECT id FROM b WHERE b.k = a.k ORDER BY id DESC LIMIT 1) AS o FROM a
SELECT id, (SELECT COALESCE(SUM(v), -1) FROM b WHERE b.k = a.k) AS o FROM a
SELECT id, (SELECT COUNT(*) + a.v FROM b WHERE b.k = a.k) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k OR a.k IS NULL) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k IS NOT DISTINCT FROM a.k) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k HAVING COUNT(*) > 1) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k GROUP BY b.k) AS o FROM a
SELECT id FROM a WHERE EXISTS (SELECT COUNT(*) FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE v IN (SELECT COUNT(*) FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE NOT (v IN (SELECT v FROM b WHERE b.k = a.k))
SELECT id, v NOT IN (SELECT v FROM b WHERE b.k = a.k) AS o FROM a
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k UNION ALL SELECT 1 FROM t WHERE t.v = a.v)
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b LEFT JOIN t ON t.k = b.k AND t.v = a.v WHERE b.k = a.k AND t.id IS NULL)
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE EXISTS (SELECT 1 FROM t WHERE t.k = a.k AND t.v = b.v))
SELECT k, COUNT(*) AS n FROM a GROUP BY k HAVING COUNT(*) > (SELECT COUNT(*) FROM b WHERE b.k = a.k)
SELECT k, SUM(CASE WHEN v IN (SELECT v FROM b) THEN 1 ELSE 0 END) AS n FROM a GROUP BY k
SELECT id FROM a WHERE k NOT IN (SELECT k FROM t)
SELECT id FROM a WHERE v > (SELECT AVG(v) FROM t)
SELECT id FROM t WHERE k IN (SELECT k FROM a)
SELECT k FROM a UNION SELECT NULL
SELECT k, COUNT(*) AS n FROM a GROUP BY k UNION ALL SELECT k, COUNT(*) FROM b GROUP BY k
SELECT k FROM a UNION ALL SELECT k FROM t
SELECT x.z, x.m, y.z AS o FROM (SELECT k, SUM(v) AS z, MAX(v) AS m FROM (SELECT k, v FROM t UNION ALL SELECT k, d FROM t UNION ALL SELECT k, d FROM a) u GROUP BY k) x JOIN (SELECT v AS z FROM (SELECT v FROM b UNION ALL SELECT d FROM t) w GROUP BY v) y ON x.m = y.z
SELECT id, (SELECT SUM(b.v * a.v) FROM b WHERE b.k <= a.k) AS o FROM a
SELECT id, (SELECT a.v + b.v FROM b WHERE b.id = a.k) AS o FROM a
SELECT id, (SELECT 1 FROM b WHERE b.id = a.k) AS o FROM a
SELECT id, (SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM b WHERE b.k <> a.k GROUP BY s) y) AS o FROM a
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k GROUP BY s HAVING COUNT(*) > 1)
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.v > 2)
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k LIMIT 1 OFFSET 1)
SELECT id FROM a WHERE EXISTS (SELECT DISTINCT v FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE v IN (SELECT MAX(v) FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE v NOT IN (SELECT MAX(v) FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE v IN (SELECT a.k FROM b)
SELECT id FROM a WHERE v IN (SELECT d FROM b)
SELECT id FROM a WHERE 1 IN (SELECT v FROM b WHERE b.k = a.k)
SELECT id FROM a WHERE v = (SELECT MAX(v) FROM a c WHERE c.k = a.k)
SELECT id, (SELECT COUNT(*) FROM b WHERE b.d = a.v) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k AND b.k = a.v) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM b WHERE b.k = a.k AND b.v > (SELECT MIN(v) FROM t WHERE t.k = b.k)) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM t WHERE t.v > a.v) AS o FROM a
SELECT id, (SELECT COUNT(*) FROM a WHERE t.v > a.v) AS o FROM t
SELECT id, (SELECT COUNT(*) FROM b WHERE b.ts < a.ts AND b.k = a.k) AS o FROM a
SELECT a.id, (SELECT COUNT(*) FROM t WHERE COALESCE(b.v, 1) = t.v) AS o FROM a LEFT JOIN b ON a.k = b.k
SELECT id, (SELECT a.v) AS o FROM a
SELECT id, (SELECT v FROM b WHERE b.k = a.k ORDER BY id LIMIT 1 OFFSET 1) AS o FROM a
SELECT (SELECT COUNT(*) FROM a) AS o, (SELECT MAX(v) FROM b) AS p
SELECT COUNT(*) + (SELECT COUNT(*) FROM t) AS o FROM b

-- Aggregates
SELECT COUNT(*) AS n, COUNT(v) AS counted, SUM(d) AS total, AVG(v) AS mean, MIN(s) AS least_s, MAX(ts) AS latest FROM a
SELECT COUNT(*) AS n, SUM(v) AS total FROM a WHERE v > 100
SELECT k, COUNT(DISTINCT s) AS names, SUM(DISTINCT d) AS total, MAX(v) FILTER (WHERE s = 'x') AS most FROM a GROUP BY k HAVING COUNT(*) > 1
SELECT d, COUNT(*) AS n, VAR_SAMP(v) AS spread, STDDEV_POP(v) AS deviation FROM a GROUP BY d
SELECT n, COUNT(*) AS keys, MAX(total) AS most, AVG(total) AS mean FROM (SELECT k, COUNT(*) AS n, SUM(d) AS total FROM a GROUP BY k) x GROUP BY n
SELECT DISTINCT k, CASE WHEN v > 1 THEN s END AS name FROM a
SELECT k, SUM(d) AS total, MIN(v) AS least_v, COUNT(DISTINCT s) AS names FROM t GROUP BY k
SELECT k, window_start, SUM(v) AS total FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end <=> SELECT k, date_bin('10 s', ts, 'epoch'), SUM(v) FROM a GROUP BY 1, 2
SELECT window_start, COUNT(DISTINCT k) AS n FROM TABLE(HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end <=> SELECT date_bin('5 s', ts, 'epoch') - back * INTERVAL '5 s', COUNT(DISTINCT k) FROM a, generate_series(0, 1) back GROUP BY 1
SELECT x.id, y.id AS other FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) x LEFT JOIN TABLE(TUMBLE(TABLE b, DESCRIPTOR(ts), INTERVAL '10' SECOND)) y ON x.k = y.k AND x.window_start = y.window_start AND x.window_end = y.window_end <=> SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k AND date_bin('10 s', a.ts, 'epoch') = date_bin('10 s', b.ts, 'epoch')
SELECT COUNT(*) AS n FROM a GROUP BY k
SELECT n FROM (SELECT COUNT(*) AS n FROM b) x WHERE n = 0
SELECT n FROM (SELECT COUNT(*) AS n FROM b) x WHERE 1 = 0
SELECT COUNT(*) AS n FROM b HAVING COUNT(*) < 8
SELECT k + v AS o, COUNT(*) AS n FROM a GROUP BY k + v
SELECT k, BOOL_AND(v > 1) AS o, BOOL_OR(s = 'x') AS p FROM a GROUP BY k
SELECT d / 3 AS q, COUNT(*) AS n FROM t GROUP BY d / 3
SELECT k, COUNT(*) AS n FROM TABLE(SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), INTERVAL '6' SECOND)) GROUP BY k, window_start, window_end <=> SELECT k, COUNT(*) FROM (SELECT k, SUM(f) OVER (PARTITION BY k ORDER BY ts, id) g FROM (SELECT *, CASE WHEN ts - LAG(ts) OVER (PARTITION BY k ORDER BY ts, id) < '6 s' THEN 0 ELSE 1 END f FROM a) x) y GROUP BY k, g
ordered: SELECT id FROM a ORDER BY (SELECT COUNT(*) FROM b WHERE b.k = a.k), id

-- Rankings
SELECT id, r FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY d DESC NULLS LAST, id) AS r FROM a) x WHERE r <= 2
SELECT id, r FROM (SELECT id, RANK() OVER (PARTITION BY k ORDER BY v NULLS FIRST) AS r FROM a) x WHERE r < 3
SELECT id FROM (SELECT id, DENSE_RANK() OVER (ORDER BY s NULLS LAST) AS r FROM a) x WHERE r = 2
SELECT id FROM (SELECT id, v, RANK() OVER (PARTITION BY k ORDER BY d NULLS LAST) AS r FROM a) x WHERE r <= 2 AND v > 1
SELECT k, n, r FROM (SELECT k, n, RANK() OVER (ORDER BY n DESC) AS r FROM (SELECT k, COUNT(*) AS n FROM a GROUP BY k) y) x WHERE r <= 2
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts, id) AS r FROM a) x WHERE r = 1
SELECT k, SUM(v) AS total FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY s ORDER BY ts DESC, id) AS r FROM a) x WHERE r = 1 GROUP BY k
SELECT x.id, b.id AS other FROM (SELECT id, k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v NULLS LAST, id) AS r FROM a) x LEFT JOIN b ON x.k = b.k AND x.r = b.v WHERE r <= 2
SELECT k, n FROM (SELECT k, n, RANK() OVER (PARTITION BY window_start, window_end ORDER BY n DESC) AS r FROM (SELECT k, window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end) y) x WHERE r = 1 <=> SELECT k, n FROM (SELECT k, COUNT(*) AS n, RANK() OVER (PARTITION BY date_bin('10 s', ts, 'epoch') ORDER BY COUNT(*) DESC) AS r FROM a GROUP BY k, date_bin('10 s', ts, 'epoch')) x WHERE r = 1
SELECT id FROM (SELECT id, v FROM a ORDER BY d DESC NULLS LAST, id LIMIT 4 OFFSET 1) x WHERE v > 0
ordered: SELECT id, s FROM a ORDER BY s DESC, d, id
ordered: SELECT k, COUNT(*) AS n FROM a GROUP BY k ORDER BY n DESC, k NULLS FIRST LIMIT 2 OFFSET 1
ordered: SELECT t.id FROM t LEFT JOIN a ON t.k = a.k ORDER BY a.v + t.v NULLS FIRST, t.id LIMIT 7
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS r FROM a) x WHERE r BETWEEN 2 AND 3
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS r FROM a) x WHERE 2 > r
SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS r FROM a) x WHERE r <= 0
SELECT id FROM (SELECT id, k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS r FROM a) x WHERE r <= 2 AND k > 0 AND r <> 1
SELECT id, r FROM (SELECT id, RANK() OVER (PARTITION BY k ORDER BY ts) AS r FROM a) x WHERE r <= 3
SELECT k, r FROM (SELECT k, DENSE_RANK() OVER (PARTITION BY k ORDER BY v) AS r FROM t) x WHERE r <= 2
SELECT k FROM (SELECT k, ROW_NUMBER() OVER (PARTITION BY k) AS r FROM a) x WHERE r <= 2
SELECT k FROM (SELECT k, ROW_NUMBER() OVER (PARTITION BY k) AS r FROM t) x WHERE r = 1
SELECT COUNT(*) AS n FROM (SELECT k FROM a LIMIT 5) x
SELECT COUNT(*) AS n FROM (SELECT k FROM t LIMIT 3 OFFSET 1) x
SELECT id FROM a ORDER BY ts DESC, id LIMIT 3
SELECT id FROM a ORDER BY ts, id LIMIT 3
SELECT x.id, b.id AS o FROM (SELECT id, k, ts, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts, id) AS r FROM a) x LEFT JOIN b ON x.k = b.k AND b.ts BETWEEN x.ts AND x.ts + INTERVAL '9' SECOND WHERE r <= 2
ordered: SELECT DISTINCT k FROM a ORDER BY 1 DESC
ordered: SELECT k FROM a UNION SELECT v FROM b ORDER BY k LIMIT 3
ordered: SELECT id AS k FROM a ORDER BY k DESC OFFSET 2
ordered: SELECT k FROM a GROUP BY k ORDER BY SUM(v), k

-- OVER
SELECT id, SUM(v) OVER (PARTITION BY k ORDER BY ts) AS total, COUNT(*) OVER (PARTITION BY k ORDER BY ts) AS n FROM a
SELECT id, MAX(d) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL '5' SECOND PRECEDING AND CURRENT ROW) AS most FROM a
SELECT id, AVG(d) OVER (ORDER BY ts, id ROWS 2 PRECEDING) AS mean, LAG(s, 2, 'none') OVER (ORDER BY ts, id) AS earlier FROM a
SELECT id, RANK() OVER (PARTITION BY k ORDER BY ts) AS r, FIRST_VALUE(v) OVER (PARTITION BY s ORDER BY ts, id) AS first_v FROM a
bounded: SELECT id, LEAD(v) OVER (PARTITION BY k ORDER BY id) AS later, SUM(d) OVER (PARTITION BY s) AS total, DENSE_RANK() OVER (ORDER BY v DESC) AS r FROM a
bounded: SELECT id, MIN(v) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING) AS least_v, LAST_VALUE(s) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) AS last_s FROM a
bounded: SELECT id, COUNT(*) OVER (ORDER BY v DESC RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS n FROM a
bounded: SELECT k, SUM(COUNT(*)) OVER (ORDER BY k) AS running FROM a GROUP BY k
bounded: SELECT a.id, COUNT(b.v) OVER (PARTITION BY a.k) AS n FROM a LEFT JOIN b ON a.k = b.k
SELECT id FROM (SELECT id, v, SUM(v) OVER (PARTITION BY k ORDER BY ts, id) AS r FROM a) x WHERE v > 1 AND r > 3
SELECT id, SUM(r) OVER (PARTITION BY s ORDER BY ts, id) AS o FROM (SELECT id, s, ts, COUNT(*) OVER (PARTITION BY k ORDER BY ts) AS r FROM a) x
SELECT a.id, b.id AS o, COUNT(*) OVER (PARTITION BY a.k ORDER BY b.ts) AS n FROM a JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '5' SECOND AND a.ts + INTERVAL '5' SECOND
SELECT a.id, COUNT(*) OVER (PARTITION BY a.k ORDER BY a.ts) AS n FROM a LEFT JOIN b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '5' SECOND AND a.ts + INTERVAL '5' SECOND
SELECT a.id, COUNT(*) OVER (PARTITION BY t.v ORDER BY a.ts) AS n FROM a JOIN t ON a.k = t.k
SELECT k, COUNT(*) OVER (PARTITION BY k ORDER BY ts) AS n FROM (SELECT k, ts FROM a UNION ALL SELECT k, ts FROM b) x
bounded: SELECT id, SUM(v) OVER (ORDER BY d RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS o, LAST_VALUE(k) OVER (ORDER BY id) AS p FROM a
