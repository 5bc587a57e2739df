package io.cellbus.cell.resources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.util.Durations;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.Grant;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Token;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicStatus;
import java.io.ByteArrayInputStream;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    @Test
    void documentsComeInDependencyOrder() {
        List<Document> documents = read("""
                ---
                kind: Subscription
                name: billing
                topic: orders
                order: key
                ack_timeout: 1.5s
                maxAttempts: 3
                ---
                # nothing here
                ---
                {kind: Topic, name: orders, workspace: shop}
                ---
                kind: Workspace
                name: shop
                ---
                """);
        assertThat(documents)
                .extracting(Document::title)
                .containsExactly("workspace shop", "topic orders", "subscription billing");
        assertThat(documents.get(1).workspace()).isEqualTo("shop");
        assertThat(documents.get(2).resource())
                .isEqualTo(Subscription.newBuilder()
                        .setWorkspace("default")
                        .setName("billing")
                        .setTopic("orders")
                        .setOrder(Order.KEY)
                        .setAckTimeout(Durations.fromMillis(1500))
                        .setMaxAttempts(3)
                        .build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "007", "1.10", "1e3", "0x1F", "2030-01-01", "1_000", "true"})
    void aNameStaysAsItIsWritten(String name) {
        assertThat(read("kind: Topic\nname: " + name).getFirst().name()).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            kind: Topic;name: b;partitons: 2                          | line 6: Topic has no field "partitons"
            kind: Topic;name: b;partitions: many                      | line 6: partitions takes a whole number
            kind: Topic;name: b;retention: 7d                         | line 6: retention takes a number of seconds
            kind: Topic;name: b;name: c                               | line 6: name is given twice
            kind: Topic;name: a                                       | line 4: topic a is already in
            kind: Topic;name: b c                                     | line 5: "b c" cannot name a topic
            kind: Topic                                               | line 4: name is missing
            name: b                                                   | line 4: kind is missing
            kind: Topik;name: b                                       | line 4: There is no kind "Topik"
            kind: Binding;name: b;topic: a;toExchange: e              | line 7: Give topic or toExchange, not both
            kind: Exchange;name: b c                                  | line 5: "b c" cannot name an exchange
            kind: Subscription;name: b;order: fifo                    | line 6: order takes one of [NONE, KEY, PARTITION]
            kind: Token;name: b;grants:;- actions: [PUBLISH];  topics: # | line 8: grants.topics has no value
            kind: Token;name: b;grants:;- topics: *.x                 | Quote a value that starts with *
            kind: Token;name: b;grants:;- actions: PUBLISH            | line 7: grants.actions takes a list
            """)
    void aMistakeNamesItsPlace(String second, String expected) {
        assertThatThrownBy(() -> read("kind: Topic\nname: a\n---\n" + second.replace(';', '\n')))
                .hasMessageContainingAll("in.yaml, document 2", expected);
    }

    @Property(seed = "1", tries = 300)
    void whatGetPrintsAppliesAgain(@ForAll("awkward") String text) {
        Token token = Token.newBuilder()
                .setWorkspace("default")
                .setName("t")
                .setDescription(text)
                .addGrants(Grant.newBuilder().addActions(Action.CONSUME).setTopics(text))
                .build();
        String yaml = Rendering.yaml(Kind.named("tokens"), List.of(token));
        assertThat(read(yaml).getFirst().resource()).isEqualTo(token);
        assertThat(yaml).doesNotContain("\u001b");
    }

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.oneOf(
                Arbitraries.of(
                        "#", "*", "*.a", "no", "null", "~", "", "007", "1.10", "a: b", " a", "a #b", "<<", "\u001b[2J"),
                Arbitraries.strings().ascii().ofMaxLength(12),
                Arbitraries.strings().withChars("é世\n\r\t \u0085\u2028\ufeffa").ofMaxLength(6));
    }

    @Test
    void printedYamlDropsWhatWouldNotApplyLater() {
        Topic topic = Topic.newBuilder().setName("a").setPartitions(4).build();
        Topic stored = topic.toBuilder()
                .setWorkspace("other")
                .setEtag("7")
                .setStatus(TopicStatus.newBuilder().setMessages(5))
                .build();
        assertThat(read(Rendering.yaml(Kind.named("topic"), List.of(stored)))
                        .getFirst()
                        .resource())
                .isEqualTo(topic.toBuilder().setWorkspace("default").build());
    }

    private static List<Document> read(String yaml) {
        return Manifest.read(new ByteArrayInputStream(yaml.getBytes(UTF_8)), "in.yaml", "default");
    }
}
