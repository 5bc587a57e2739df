package io.cellbus.expr.vector;

/** Why one row has no value. Each is thrown as one shared instance, without a stack trace. */
@SuppressWarnings("StaticAssignmentOfThrowable")
public final class Fault extends RuntimeException {
    public static final Fault NOT_JSON = new Fault(1);
    public static final Fault WRONG_TYPE = new Fault(2);
    public static final Fault FAILED = new Fault(4);

    private static final long serialVersionUID = 1;

    private final byte bit;

    private Fault(int bit) {
        super(null, null, false, false);
        this.bit = (byte) bit;
    }

    /** Its place in a row's marks. */
    public byte bit() {
        return bit;
    }
}
