-- The Nexmark queries. One that Flink words differently has its second text after "-- Flink".

-- q0 passes bids through
SELECT auction, bidder, price, ts, extra FROM bid;

-- q1 converts each price to euros
SELECT auction, bidder, 0.908 * price AS euros, ts, extra FROM bid;

-- q2 picks the bids on a few auctions
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0;

-- q3 finds who sells in one category, in three states
SELECT p.name, p.city, p.state, a.id
FROM auction AS a JOIN person AS p ON a.seller = p.id
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- q4 averages the winning prices of each category
SELECT category, AVG(CAST(winning AS DOUBLE)) AS average
FROM (
  SELECT a.category, MAX(b.price) AS winning
  FROM auction AS a JOIN bid AS b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
  GROUP BY a.id, a.category) AS won
GROUP BY category;

-- q5 finds the auctions with the most bids in each sliding window
WITH counts AS (
  SELECT window_start AS opened, window_end AS closed, auction, COUNT(*) AS bids
  FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY window_start, window_end, auction)
SELECT c.closed, c.auction, c.bids
FROM counts AS c
JOIN (SELECT opened, closed, MAX(bids) AS most FROM counts GROUP BY opened, closed) AS m
  ON c.opened = m.opened AND c.closed = m.closed AND c.bids >= m.most;

-- q6 averages the winning prices of each seller's last ten auctions
SELECT seller, AVG(CAST(winning AS DOUBLE)) AS average
FROM (
  SELECT seller, winning, ROW_NUMBER() OVER (PARTITION BY seller ORDER BY expires DESC, id) AS age
  FROM (
    SELECT a.id, a.seller, a.expires, MAX(b.price) AS winning
    FROM auction AS a JOIN bid AS b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
    GROUP BY a.id, a.seller, a.expires) AS won) AS aged
WHERE age <= 10
GROUP BY seller;

-- q7 finds the highest bids of each window
SELECT b.auction, b.price, b.bidder, b.ts, b.extra
FROM bid AS b
JOIN (
  SELECT MAX(price) AS highest, window_end AS closed
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY window_start, window_end) AS w
  ON b.price = w.highest AND b.ts BETWEEN w.closed - INTERVAL '10' SECOND AND w.closed;

-- q8 finds who opened an auction in the window in which they joined
SELECT p.id, p.name, p.window_start
FROM (
  SELECT id, name, window_start, window_end
  FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY id, name, window_start, window_end) AS p
JOIN (
  SELECT seller, window_start, window_end
  FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY seller, window_start, window_end) AS a
  ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;

-- q9 finds each auction's winning bid
SELECT id, item, reserve, expires, seller, category, bidder, price, bid_time
FROM (
  SELECT a.id, a.item, a.reserve, a.expires, a.seller, a.category, b.bidder, b.price, b.ts AS bid_time,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts) AS place
  FROM auction AS a JOIN bid AS b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires) AS ranked
WHERE place <= 1;
-- Flink
SELECT a.id, a.item, a.reserve, a.expires, a.seller, a.category, b.bidder, b.price, CAST(b.ts AS TIMESTAMP(3))
FROM auction AS a
JOIN bid AS b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
JOIN (
  SELECT a.id, MAX(b.price) AS winning
  FROM auction AS a JOIN bid AS b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
  GROUP BY a.id) AS won
  ON a.id = won.id AND b.price = won.winning;

-- q10 labels each bid with the day and the minute that a log would file it under
SELECT auction, bidder, price, ts, extra, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, DATE_FORMAT(ts, 'HH:mm') AS hm FROM bid;

-- q11 counts the bids in each bidder's sessions
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TABLE(SESSION(TABLE bid PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end;

-- q12 counts each bidder's bids by the time at which they arrived
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TABLE(TUMBLE(TABLE arrival, DESCRIPTOR(_publish_time), INTERVAL '1' SECOND))
GROUP BY bidder, window_start, window_end;
-- Flink
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TABLE(TUMBLE(TABLE arrival, DESCRIPTOR(published), INTERVAL '1' SECOND))
GROUP BY bidder, window_start, window_end;

-- q13 adds a value from a side table to each bid
SELECT b.auction, b.bidder, b.price, b.ts, s.label FROM bid AS b JOIN side AS s ON MOD(b.auction, 100) = s.id;

-- q14 computes and filters at length
SELECT auction, bidder, 0.908 * price AS euros,
  CASE WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'day' WHEN HOUR(ts) <= 6 OR HOUR(ts) >= 20 THEN 'night' ELSE 'other' END
    AS time_of_day,
  ts, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS letters_c
FROM bid
WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- q15 counts each day's bids, bidders and auctions at three levels of price
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS low_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS high_bids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS low_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS high_bidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS low_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS high_auctions
FROM bid
GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q16 counts the same for each channel
SELECT channel, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, MAX(DATE_FORMAT(ts, 'HH:mm')) AS last_minute,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS low_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS high_bids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS low_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS high_bidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS low_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS high_auctions
FROM bid
GROUP BY channel, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q17 sums up each auction's bids by the day
SELECT auction, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS low_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS high_bids,
  MIN(price) AS lowest, MAX(price) AS highest, AVG(CAST(price AS DOUBLE)) AS average, SUM(price) AS total
FROM bid
GROUP BY auction, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q18 keeps each bidder's last bid on each auction
SELECT auction, bidder, price, channel, url, ts, extra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS age FROM bid) AS aged
WHERE age <= 1;

-- q19 keeps each auction's ten highest bids
SELECT auction, bidder, price, channel, url, ts, extra, place
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, ts) AS place FROM bid) AS ranked
WHERE place <= 10;

-- q20 adds its auction to each bid in one category
SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.ts, b.extra, a.item, a.reserve, a.expires, a.seller
FROM bid AS b JOIN auction AS a ON b.auction = a.id
WHERE a.category = 10;

-- q21 finds each bid's channel id
SELECT auction, bidder, price, channel,
  CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
    ELSE REGEXP_EXTRACT(url, '[?&]channel_id=([^&]*)', 1) END AS channel_id
FROM bid
WHERE REGEXP_EXTRACT(url, '[?&]channel_id=([^&]*)', 1) IS NOT NULL
  OR LOWER(channel) IN ('apple', 'google', 'facebook', 'baidu');

-- q22 takes the folders out of each bid's URL
SELECT auction, bidder, price, channel,
  SPLIT_PART(url, '/', 4) AS dir1, SPLIT_PART(url, '/', 5) AS dir2, SPLIT_PART(url, '/', 6) AS dir3
FROM bid;
-- Flink
SELECT auction, bidder, price, channel,
  SPLIT_INDEX(url, '/', 3) AS dir1, SPLIT_INDEX(url, '/', 4) AS dir2, SPLIT_INDEX(url, '/', 5) AS dir3
FROM bid;
