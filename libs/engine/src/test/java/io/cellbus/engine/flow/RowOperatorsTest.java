package io.cellbus.engine.flow;

import static io.cellbus.engine.flow.Plans.call;
import static io.cellbus.engine.flow.Plans.field;
import static io.cellbus.engine.flow.Plans.literal;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Message;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.TopNode;
import io.cellbus.api.stored.UnionNode;
import io.cellbus.api.stored.UnnestNode;
import io.cellbus.api.stored.ValuesNode;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.expr.ExpressionTrees;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowOperatorsTest {
    @Test
    void aValueThatFailsIsNullAndCounted() {
        Plans plans = Plans.scan(field("n", Term.Type.INTEGER));
        Term n = plans.column(0);
        Term six = literal(Term.Type.INTEGER, "6");
        Driver driver = plans.calc(call(Term.Function.LESS, n, six), n, call(Term.Function.DIVIDE, six, n))
                .drive();

        driver.send("s", "{\"n\":2}", "{\"n\":7}", "{\"n\":0}", "{}").restore(true);

        assertThat(driver.take()).containsExactly("{\"a\":2,\"b\":3}", "{\"a\":0,\"b\":null}");
        assertThat(driver.flow().counters()).isEqualTo(new Counters(4, 2, 0, 0, 0, 1, 0));
    }

    @Test
    void aFailureIsNotCountedAgainWhenItsRowIsRetracted() {
        Plans plans = Plans.table(field("n", Term.Type.INTEGER));
        Driver driver = plans.calc(null, call(Term.Function.DIVIDE, plans.column(2), plans.column(2)))
                .drive();

        driver.send("s", 0, 0, List.of(Message.json("{\"n\":0}").withKey("k"), Message.tombstone("k")));

        assertThat(driver.flow().counters()).isEqualTo(new Counters(2, 2, 0, 0, 0, 1, 0));
    }

    @Test
    void unnestGivesElementsInOrder() {
        Plans plans = Plans.scan(field("xs", Term.Type.JSON));
        plans.then(plans.alike()
                .addTypes(Term.Type.JSON)
                .addTypes(Term.Type.INTEGER)
                .setUnnest(UnnestNode.newBuilder().setOrdinality(true).setOuter(true)));
        Driver driver = plans.select(1, 2).drive();

        driver.send("s", "{\"xs\":[ 1.50 , \"a\\tb\",null, {\"k\": []} ]}", "{\"xs\":[ ]}", "{\"xs\":7}");

        assertThat(driver.take())
                .containsExactly(
                        "{\"a\":1.50,\"b\":1}",
                        "{\"a\":\"a\\tb\",\"b\":2}",
                        "{\"a\":null,\"b\":3}",
                        "{\"a\":{\"k\":[]},\"b\":4}",
                        "{\"a\":null,\"b\":null}",
                        "{\"a\":null,\"b\":null}");
        assertThat(driver.flow().counters().failed()).isEqualTo(1);
    }

    @Test
    void valuesComeOnceInTheLifeOfAQuery() {
        Plans plans = Plans.scan(field("n", Term.Type.INTEGER));
        ValuesNode.Row row = ValuesNode.Row.newBuilder()
                .addValues(ExpressionTrees.of(literal(Term.Type.INTEGER, "7")))
                .build();
        plans.add(plans.alike().setValues(ValuesNode.newBuilder().addRows(row)));
        Driver driver = plans.then(plans.alike().addInputs(0).setUnion(UnionNode.getDefaultInstance()))
                .drive();

        driver.restore(false).send("s", "{\"n\":1}");

        assertThat(driver.take()).containsExactly("{\"a\":7}", "{\"a\":1}");
    }

    @Test
    void aLimitIsSatisfiedOnceItHasItsRowsEvenAfterALoad() {
        Plans plans = Plans.scan(field("n", Term.Type.INTEGER));
        plans.then(plans.alike()
                .setTop(TopNode.newBuilder()
                        .setRanking(TopNode.Ranking.ROW_NUMBER)
                        .setLast(2)
                        .setArrival(true)));
        Driver driver = plans.select(0).drive();

        assertThat(driver.send("s", "{}").restore(true).flow().isSatisfied()).isFalse();
        assertThat(driver.send("s", "{}").flow().isSatisfied()).isTrue();
        assertThat(driver.rows()).hasSize(2);
    }

    @Test
    void aTableDropsAKeyWhoseLatestMessageDoesNotFit() {
        Budget budget = Budget.unlimited();
        Driver driver = new Driver(
                Plans.table(field("n", Term.Type.INTEGER))
                        .select(0, 2)
                        .keyedBy(0)
                        .build(),
                budget,
                null);

        driver.send(
                "s",
                0,
                0,
                List.of(
                        Message.json("{\"n\":1}").withKey("k"),
                        Message.json("{\"n\":[]}").withKey("k")));

        assertThat(driver.take()).containsExactly("k {\"a\":\"k\",\"b\":1}", "k");
        assertThat(driver.rejections()).extracting(Rejection::kind).containsExactly(Rejection.Kind.UNDECODABLE);
        assertThat(budget.used()).isZero();
    }
}
