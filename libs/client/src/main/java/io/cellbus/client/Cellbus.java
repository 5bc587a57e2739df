package io.cellbus.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.HistoryRpcs;
import io.cellbus.api.grpc.RoutingRpcs;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.grpc.SchemaRpcs;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicMessages;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AppendResult;
import io.cellbus.api.v1.BatchAppend;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.ExplainRequest;
import io.cellbus.api.v1.Explanation;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.LatestRequest;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SqlRequest;
import io.cellbus.api.v1.SqlResult;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.WatchSqlRequest;
import io.cellbus.client.transport.AppendChannel;
import io.cellbus.client.transport.Connection;
import io.cellbus.client.transport.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.impl.VertxInternal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One workspace of a cell. Everything made from it shares one connection and one event loop. Any thread may call it.
 * It connects on first use, and again after an outage.
 */
public final class Cellbus implements AutoCloseable {
    private static final Duration CALL_TIMEOUT = Limits.WAIT.plusSeconds(30);
    /** How long calls that are safe to repeat are repeated. */
    static final Duration OUTAGE = Duration.ofMinutes(2);

    private static final Duration SHUTDOWN = Duration.ofSeconds(2);

    private final String workspace;
    private final Endpoint endpoint;
    private final Connection connection;
    private final AppendChannel appends;
    private final @Nullable Vertx ownVertx;
    private final Set<Publisher> publishers = ConcurrentHashMap.newKeySet();
    private final Set<Consumer> consumers = ConcurrentHashMap.newKeySet();
    private final Set<LogReader> readers = ConcurrentHashMap.newKeySet();
    private final Set<LiveResults> watches = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean closed;

    private Cellbus(Vertx vertx, boolean ownsVertx, Endpoint endpoint, String workspace) {
        this.workspace = workspace;
        this.endpoint = endpoint;
        // The public getOrCreateContext would give a worker's or a request's context, if called on one.
        this.connection = new Connection(((VertxInternal) vertx).createEventLoopContext(), endpoint);
        this.appends = new AppendChannel(connection, workspace);
        this.ownVertx = ownsVertx ? vertx : null;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A client for the workspace "default". */
    public static Cellbus connect(String url, String token) {
        return builder().url(url).token(token).build();
    }

    public String workspace() {
        return workspace;
    }

    /** Makes any unary call, once, filling in an empty workspace field. The future completes on the event loop. */
    public <Q extends Message, R extends Message> CompletableFuture<R> call(Rpc<Q, R> rpc, Q request) {
        if (closed) {
            return CompletableFuture.failedFuture(closedFailure());
        }
        return toJava(connection.call(rpc, inWorkspace(request), CALL_TIMEOUT));
    }

    /**
     * Like {@link #call}, for a call that is safe to repeat and waits under 30 s. It is repeated through two minutes of
     * outage.
     */
    public <Q extends Message, R extends Message> CompletableFuture<R> callWithRetries(Rpc<Q, R> rpc, Q request) {
        if (closed) {
            return CompletableFuture.failedFuture(closedFailure());
        }
        return new RetriedCall<>(connection, rpc, inWorkspace(request), OUTAGE).result();
    }

    @SuppressWarnings("unchecked") // A message's builder builds its own type.
    private <Q extends Message> Q inWorkspace(Q request) {
        FieldDescriptor field = request.getDescriptorForType().findFieldByName("workspace");
        return field == null || request.hasField(field)
                ? request
                : (Q) request.toBuilder().setField(field, workspace).build();
    }

    private static <T> CompletableFuture<T> toJava(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }

    public Topic putTopic(Topic topic) {
        return callAndWait(TopicRpcs.PUT_TOPIC, topic);
    }

    public Topic getTopic(String name) {
        return callAndWait(TopicRpcs.GET_TOPIC, named(name));
    }

    /** A key's latest message in a compacted topic. Empty if the key is absent, deleted or expired. */
    public Optional<Received> latest(String topic, ByteString key) {
        LatestRequest request =
                LatestRequest.newBuilder().setTopic(topic).setKeyBase64(key).build();
        return callAndWait(HistoryRpcs.GET_LATEST, request).getMessagesList().stream()
                .findAny()
                .map(Received::of);
    }

    public Optional<Received> latest(String topic, String key) {
        return latest(topic, io.cellbus.api.Message.utf8("key", key));
    }

    public Schema putSchema(Schema schema) {
        return callAndWait(SchemaRpcs.PUT_SCHEMA, schema);
    }

    public Schema getSchema(String name) {
        return callAndWait(SchemaRpcs.GET_SCHEMA, named(name));
    }

    public Subscription putSubscription(Subscription subscription) {
        return callAndWait(SubscriptionRpcs.PUT_SUBSCRIPTION, subscription);
    }

    public Subscription getSubscription(String name) {
        return callAndWait(SubscriptionRpcs.GET_SUBSCRIPTION, named(name));
    }

    public Exchange putExchange(Exchange exchange) {
        return callAndWait(RoutingRpcs.PUT_EXCHANGE, exchange);
    }

    public Exchange getExchange(String name) {
        return callAndWait(RoutingRpcs.GET_EXCHANGE, named(name));
    }

    /** Deletes it with its bindings, once it has delivered all that it took. */
    public void deleteExchange(String name) {
        delete(RoutingRpcs.DELETE_EXCHANGE, name);
    }

    public Binding putBinding(Binding binding) {
        return callAndWait(RoutingRpcs.PUT_BINDING, binding);
    }

    public Binding getBinding(String name) {
        return callAndWait(RoutingRpcs.GET_BINDING, named(name));
    }

    public void deleteBinding(String name) {
        delete(RoutingRpcs.DELETE_BINDING, name);
    }

    public SqlStream putStream(SqlStream stream) {
        return callAndWait(StreamingRpcs.PUT_STREAM, stream);
    }

    public SqlStream getStream(String name) {
        return callAndWait(StreamingRpcs.GET_STREAM, named(name));
    }

    public void deleteStream(String name) {
        delete(StreamingRpcs.DELETE_STREAM, name);
    }

    public Query putQuery(Query query) {
        return callAndWait(StreamingRpcs.PUT_QUERY, query);
    }

    public Query getQuery(String name) {
        return callAndWait(StreamingRpcs.GET_QUERY, named(name));
    }

    public Query pauseQuery(String name) {
        return callAndWait(StreamingRpcs.PAUSE_QUERY, named(name));
    }

    public Query resumeQuery(String name) {
        return callAndWait(StreamingRpcs.RESUME_QUERY, named(name));
    }

    /** Deletes it with its state. The topics that it wrote stay. */
    public void deleteQuery(String name) {
        delete(StreamingRpcs.DELETE_QUERY, name);
    }

    /** Runs SQL once, over what the streams hold now. Each row is the text of a JSON object. */
    public SqlResult sql(String sql) {
        return callAndWait(
                StreamingRpcs.RUN_SQL, SqlRequest.newBuilder().setSql(sql).build());
    }

    /** Runs SQL until the results are closed. Does not wait for the cell: SQL that is refused fails the first poll. */
    public LiveResults watchSql(String sql, Query.Start start) {
        return watch(WatchSqlRequest.newBuilder().setSql(sql).setStart(start));
    }

    /** Follows the topic that a saved query writes. */
    public LiveResults watchQuery(String name, Query.Start start) {
        return watch(WatchSqlRequest.newBuilder().setQuery(name).setStart(start));
    }

    private LiveResults watch(WatchSqlRequest.Builder request) {
        requireOpen();
        LiveResults results = new LiveResults(
                new Connection(connection.context(), endpoint),
                request.setWorkspace(workspace).build(),
                watches);
        watches.add(results);
        return results;
    }

    private void delete(Rpc<DeleteRequest, ?> rpc, String name) {
        callAndWait(rpc, DeleteRequest.newBuilder().setName(name).build());
    }

    /** Where the exchange would send the message, and why. It publishes nothing. */
    public Explanation explain(String exchange, io.cellbus.api.Message message) {
        Publisher.requireValidPayload(message);
        return callAndWait(
                RoutingRpcs.EXPLAIN,
                ExplainRequest.newBuilder()
                        .setExchange(exchange)
                        .setMessage(TopicMessages.toPlain(message))
                        .build());
    }

    /** The status of a topic's messages, and its scheduled ones. */
    public Messages messages(String topic) {
        return new Messages(this, topic);
    }

    /** Redrives all the dead letters that match, in as many calls as that takes, and returns how many. */
    public long redrive(RedriveRequest request) {
        RedriveRequest.Builder next = request.toBuilder();
        long count = 0;
        do {
            RedriveResponse page = callAndWait(SubscriptionRpcs.REDRIVE, next.build());
            count += page.getCount();
            next.setPageToken(page.getNextPageToken());
        } while (!next.getPageToken().isEmpty());
        return count;
    }

    /** Like {@link #call}, but waits for the reply, and throws a failure as it is. */
    public <Q extends Message, R extends Message> R callAndWait(Rpc<Q, R> rpc, Q request) {
        Blocking.refuseOnEventLoop(rpc.method().getName());
        return Blocking.await(call(rpc, request));
    }

    private GetRequest named(String name) {
        return GetRequest.newBuilder().setWorkspace(workspace).setName(name).build();
    }

    public Publisher publisher(String topic) {
        return publisher(topic, PublisherOptions.defaults());
    }

    /** Does not wait for the cell: a missing topic fails the messages. */
    public Publisher publisher(String topic, PublisherOptions options) {
        requireOpen();
        Publisher publisher =
                new Publisher(new Sender(connection, appends, named(topic), options).buffer(), publishers);
        publishers.add(publisher);
        return publisher;
    }

    public DurableAppender durableAppender(String topic) {
        return new DurableAppender(this, topic);
    }

    /** Makes one attempt. Any thread may. */
    CompletableFuture<AppendResult> append(BatchAppend append) {
        if (closed) {
            return CompletableFuture.failedFuture(closedFailure());
        }
        Promise<AppendResult> result = Promise.promise();
        connection
                .context()
                .runOnContext(now -> appends.append(append.toBuilder()).onComplete(result));
        return toJava(result.future());
    }

    public Publisher exchangePublisher(String exchange) {
        return exchangePublisher(exchange, PublisherOptions.defaults());
    }

    /** Like a topic's publisher. A receipt is the message's place in the exchange's inbox, from which it is routed. */
    public Publisher exchangePublisher(String exchange, PublisherOptions options) {
        return publisher(ExchangeTopics.inbox(exchange), options);
    }

    public Consumer consume(String subscription, Handler handler) {
        return consume(subscription, ConsumerOptions.defaults(), handler);
    }

    /** Does not wait for the cell: a missing subscription fails {@link Consumer#done}. */
    public Consumer consume(String subscription, ConsumerOptions options, Handler handler) {
        requireOpen();
        Consumer consumer = new Consumer(connection, named(subscription), options, handler, consumers);
        consumers.add(consumer);
        consumer.start();
        return consumer;
    }

    /** Reads from the oldest message that is still stored. */
    public LogReader reader(String topic, int partition) {
        return reader(topic, partition, 0, true);
    }

    /** If messages from the offset on are gone, the reader counts them as lost. */
    public LogReader reader(String topic, int partition, long offset) {
        return reader(topic, partition, offset, false);
    }

    private LogReader reader(String topic, int partition, long offset, boolean seeksBeginning) {
        requireOpen();
        FetchRequest start = FetchRequest.newBuilder()
                .setWorkspace(workspace)
                .setTopic(topic)
                .setPartition(partition)
                .setOffset(offset)
                .build();
        LogReader reader = new LogReader(connection, start, seeksBeginning, readers);
        readers.add(reader);
        return reader;
    }

    private void requireOpen() {
        if (closing.get()) {
            throw closedFailure();
        }
    }

    private static CellbusException closedFailure() {
        return Reason.CLOSED.because("The client is closed.");
    }

    /** Closes all that was made from it, in bounded time, and throws if a publisher's close does. */
    @Override
    public void close() {
        Blocking.refuseOnEventLoop("close");
        if (closing.getAndSet(true)) {
            return;
        }
        try {
            readers.forEach(LogReader::close);
            watches.forEach(LiveResults::close);
            // Consumers go first, as handlers may publish. The timeouts of each kind run side by side.
            consumers.forEach(Consumer::stop);
            consumers.forEach(Consumer::close);
            publishers.forEach(Publisher::beginClosing);
        } finally {
            closePublishersAndConnection();
        }
    }

    private void closePublishersAndConnection() {
        CellbusException first = null;
        for (Publisher publisher : publishers) {
            try {
                publisher.close();
            } catch (CellbusException e) {
                first = first == null ? e : first;
            }
        }
        closed = true;
        Future<Void> down = connection.close();
        Blocking.ended(toJava(ownVertx == null ? down : down.compose(done -> ownVertx.close())), SHUTDOWN);
        if (first != null) {
            throw first;
        }
    }

    /** Needs a token; all else has a default. */
    public static final class Builder {
        private String url = "http://127.0.0.1:7070";
        private String workspace = "default";
        private @Nullable Supplier<String> token;
        private @Nullable Path trust;
        private @Nullable Vertx vertx;

        private Builder() {}

        public Builder url(String url) {
            this.url = url;
            return this;
        }

        /** Drops the white space around it, such as a file's last newline. */
        public Builder token(String token) {
            String stripped = token.strip();
            return token(() -> stripped);
        }

        /** For tokens that are renewed. It is asked on the event loop for each call, so it must not block. */
        public Builder token(Supplier<String> token) {
            this.token = token;
            return this;
        }

        public Builder workspace(String workspace) {
            this.workspace = workspace;
            return this;
        }

        /** A PEM file of the certificates to trust; null for the JDK's. */
        public Builder trust(@Nullable Path certificates) {
            this.trust = certificates;
            return this;
        }

        /** Runs on one of this instance's event loops, and leaves the instance open. */
        public Builder vertx(Vertx vertx) {
            this.vertx = vertx;
            return this;
        }

        public Cellbus build() {
            if (token == null) {
                throw Reason.INVALID_ARGUMENT.because("There is no token; give one to the builder.");
            }
            Endpoint endpoint = new Endpoint(parse(url), token, trust, Map.of());
            if (vertx != null) {
                return new Cellbus(vertx, false, endpoint, workspace);
            }
            Vertx own = Vertx.vertx(new VertxOptions()
                    .setEventLoopPoolSize(1)
                    .setUseDaemonThread(true)
                    .setFileSystemOptions(new FileSystemOptions()
                            .setClassPathResolvingEnabled(false)
                            .setFileCachingEnabled(false)));
            try {
                return new Cellbus(own, true, endpoint, workspace);
            } catch (CellbusException e) {
                own.close();
                throw e;
            }
        }

        private static URI parse(String url) {
            try {
                return new URI(url);
            } catch (URISyntaxException e) {
                throw Reason.INVALID_ARGUMENT.because("The cell's URL is malformed: " + e.getMessage(), e);
            }
        }
    }
}
