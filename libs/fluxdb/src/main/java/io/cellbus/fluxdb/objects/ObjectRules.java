package io.cellbus.fluxdb.objects;

import java.io.EOFException;
import java.util.regex.Pattern;

/** The parts of the {@link ObjectStore} contract that every store enforces alike. */
final class ObjectRules {
    private static final String SEGMENT = "(?!\\.\\.?(?:/|\\z))[A-Za-z0-9._-]+";
    private static final Pattern NAME = Pattern.compile(SEGMENT + "(?:/" + SEGMENT + ")*");

    private ObjectRules() {}

    static String checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is not an object name: use segments of letters, digits,"
                    + " '.', '_' and '-' between slashes, none of them '.' or '..'");
        }
        return name;
    }

    static void checkRange(String name, long position, int length) {
        if (position < 0 || length <= 0) {
            throw new IllegalArgumentException("Cannot read " + length + " bytes at " + position + " of object " + name
                    + ": the length must be positive and the position not negative");
        }
    }

    static EOFException tooShort(String name, long position, int length) {
        return new EOFException("Object " + name + " ends before byte " + (position + length));
    }
}
