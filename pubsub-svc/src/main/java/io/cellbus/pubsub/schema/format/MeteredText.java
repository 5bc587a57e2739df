package io.cellbus.pubsub.schema.format;

/**
 * Charges a match for the time between its reads, as RE2 does not tell how many states are live. No read costs more than
 * if all were, so a pause of the thread costs little. For one match, within an evaluation.
 */
final class MeteredText implements CharSequence {
    private static final long NANOS_PER_STEP = 200;

    private final String text;
    private final long maxStepsPerRead;
    private long chargedUntil = System.nanoTime();

    MeteredText(String text, long maxStepsPerRead) {
        this.text = text;
        this.maxStepsPerRead = maxStepsPerRead;
    }

    /** For the work since the last read. */
    void charge() {
        long now = System.nanoTime();
        Evaluation.spend(Math.clamp((now - chargedUntil) / NANOS_PER_STEP, 1, maxStepsPerRead));
        chargedUntil = now;
    }

    @Override
    public char charAt(int index) {
        charge();
        return text.charAt(index);
    }

    @Override
    public int length() {
        return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return text.subSequence(start, end);
    }

    @Override
    public String toString() {
        return text;
    }
}
