package io.cellbus.sql.nativeimage;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.rex.RexExecutable;

/** Calcite's constant folder names classes of Janino, which we leave out, and the image links all that it can reach. */
@TargetClass(RexExecutable.class)
final class WithoutJanino {
    private WithoutJanino() {}

    @Substitute
    @SuppressWarnings({"UnusedMethod", "UnusedVariable", "DoNotCallSuggester"})
    private static Function1<DataContext, Object[]> compile(String code, Object reason) {
        throw new UnsupportedOperationException("Cellbus generates no code at run time.");
    }
}
