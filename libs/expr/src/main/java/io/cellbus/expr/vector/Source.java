package io.cellbus.expr.vector;

/** The rows that an expression reads. */
public interface Source {
    int size();

    /** A row's size, which sets how much memory and time it may take. */
    int bytesOf(int row);
}
