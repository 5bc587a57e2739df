package io.cellbus.sql.nativeimage;

import java.util.List;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.runtime.CalciteResource;
import org.apache.calcite.runtime.Resources;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlValidatorException;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeProxyCreation;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;

/**
 * Tells the native-image builder what Calcite's parser and validator reach by reflection. The planner's rules need
 * none, as long as they use neither Calcite's metadata nor its visitors that pick a method by a node's class.
 */
public final class CalciteFeature implements Feature {
    @Override
    public void beforeAnalysis(BeforeAnalysisAccess access) {
        // The table finds its operators among its own fields.
        RuntimeReflection.register(SqlStdOperatorTable.class);
        RuntimeReflection.register(SqlStdOperatorTable.class.getFields());
        registerErrors();
    }

    /** A proxy makes each error from the annotations on a method, a bundle of texts and a constructor. */
    private static void registerErrors() {
        RuntimeProxyCreation.register(CalciteResource.class);
        RuntimeReflection.register(CalciteResource.class);
        RuntimeReflection.register(CalciteResource.class.getMethods());
        RuntimeResourceAccess.addResourceBundle(CalciteResource.class.getModule(), CalciteResource.class.getName());
        for (Class<?> built : List.of(
                Resources.Inst.class,
                Resources.ExInst.class,
                Resources.ExInstWithCause.class,
                CalciteException.class,
                CalciteContextException.class,
                SqlValidatorException.class)) {
            RuntimeReflection.register(built);
            RuntimeReflection.register(built.getConstructors());
        }
    }
}
