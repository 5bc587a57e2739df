package io.cellbus.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.util.List;

/** Cellbus with its batch calls over REST, on kept-alive HTTP/1.1 connections. It builds no JSON trees. */
public final class RestDriver extends CellbusDriver {
    private static final JsonFactory JSON = new JsonFactory();
    private static final byte[] FIRST = "{\"messages\":[{\"json\":".getBytes(UTF_8);
    private static final byte[] NEXT = "},{\"json\":".getBytes(UTF_8);
    private static final byte[] END = "}]}".getBytes(UTF_8);

    private final Endpoint endpoint;

    public RestDriver(Endpoint endpoint) {
        super(endpoint);
        this.endpoint = endpoint;
    }

    @Override
    public BatchCaller batchCaller(String topic) throws IOException {
        subscribe(topic);
        URL publish = url("/topics/" + topic + "/messages");
        URL pull = url("/subscriptions/" + topic + "/pull");
        URL ack = url("/subscriptions/" + topic + "/ack");
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] pullRequest = ("{\"max\":" + BatchCaller.MESSAGES + "}").getBytes(UTF_8);
        return new BatchCaller() {
            @Override
            public int publish(List<byte[]> payloads) throws IOException {
                for (byte[] payload : payloads) {
                    body.writeBytes(body.size() == 0 ? FIRST : NEXT);
                    body.writeBytes(payload);
                }
                body.writeBytes(END);
                return countElements(post(publish, body), "results");
            }

            @Override
            public int pullAndAck(Tally tally) throws IOException {
                body.writeBytes(pullRequest);
                int pulled = readPulled(post(pull, body), tally, body);
                if (pulled > 0 && countElements(post(ack, body), "expiredAckIds") > 0) {
                    throw new IOException("Acknowledgements came too late.");
                }
                body.reset();
                return pulled;
            }
        };
    }

    /** Tallies a pull's messages, and writes the request that acknowledges them. */
    private static int readPulled(byte[] reply, Tally tally, ByteArrayOutputStream ackRequest) throws IOException {
        int pulled = 0;
        try (JsonParser in = JSON.createParser(reply);
                JsonGenerator out = JSON.createGenerator(ackRequest)) {
            out.writeStartObject();
            out.writeArrayFieldStart("ackIds");
            for (boolean any = enterArray(in, "messages"); any && in.nextToken() == JsonToken.START_OBJECT; pulled++) {
                for (String field = in.nextFieldName(); field != null; field = in.nextFieldName()) {
                    in.nextToken();
                    switch (field) {
                        case "ackId" -> out.copyCurrentEvent(in);
                        case "json" -> {
                            int start = (int) in.currentTokenLocation().getByteOffset();
                            int end = (int) in.skipChildren().currentLocation().getByteOffset();
                            tally.add(reply, start, end - start);
                        }
                        default -> in.skipChildren();
                    }
                }
            }
            out.writeEndArray();
            out.writeEndObject();
        }
        return pulled;
    }

    private static int countElements(byte[] reply, String field) throws IOException {
        int count = 0;
        try (JsonParser in = JSON.createParser(reply)) {
            for (boolean any = enterArray(in, field); any && in.nextToken() != JsonToken.END_ARRAY; count++) {
                in.skipChildren();
            }
        }
        return count;
    }

    /** Moves to the start of a top-level field's array. An empty one may be left out of the reply. */
    private static boolean enterArray(JsonParser in, String name) throws IOException {
        in.nextToken();
        for (String field = in.nextFieldName(); field != null; field = in.nextFieldName()) {
            in.nextToken();
            if (field.equals(name)) {
                return true;
            }
            in.skipChildren();
        }
        return false;
    }

    /** Sends the body and empties it. */
    private byte[] post(URL url, ByteArrayOutputStream body) throws IOException {
        var http = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        http.setRequestProperty("Authorization", "Bearer " + endpoint.token());
        http.setRequestProperty("Content-Type", "application/json");
        http.setReadTimeout((int) PATIENCE.toMillis());
        http.setDoOutput(true);
        http.setFixedLengthStreamingMode(body.size());
        body.writeTo(http.getOutputStream());
        body.reset();
        try (InputStream reply = http.getInputStream()) {
            return reply.readAllBytes();
        }
    }

    private URL url(String path) throws IOException {
        return URI.create("http://" + endpoint.address() + "/v1/workspaces/default" + path)
                .toURL();
    }
}
