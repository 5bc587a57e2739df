package io.cellbus.e2e.client;

import static io.cellbus.e2e.fixture.Bodies.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.Message;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.client.Cellbus;
import io.cellbus.client.Publisher;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExchangeClientTest extends SharedCellTest {
    @Test
    void anExchangeIsMadeUsedAndDeleted() {
        api.createTopic("orders", 1);
        try (Cellbus cellbus = api.client()) {
            cellbus.putExchange(Exchange.newBuilder().setName("events").build());
            cellbus.putBinding(Binding.newBuilder()
                    .setName("eu")
                    .setExchange("events")
                    .setPattern("eu.#")
                    .setTopic("orders")
                    .build());
            assertThat(cellbus.getBinding("eu").getPattern()).isEqualTo("eu.#");
            assertThat(cellbus.explain("events", Message.text("x").withSubject("eu.paid"))
                            .getTopicsList())
                    .containsExactly("orders");

            Publisher events = cellbus.exchangePublisher("events");
            List<String> texts = numbers(0, 5000);
            var _ = events.publishAll(texts.stream()
                    .map(text -> Message.text(text).withSubject("eu.paid"))
                    .toList());
            events.close();
            cellbus.deleteBinding("eu");
            assertThat(cellbus.getExchange("events").getStatus().getPublished()).isEqualTo(texts.size());
            cellbus.deleteExchange("events");
            assertThat(api.readTexts("orders")).isEqualTo(texts);

            assertThatThrownBy(() -> cellbus.exchangePublisher("events").publishAndWait(Message.text("late")))
                    .hasMessageContaining("There is no exchange \"events\"");
        }
    }
}
