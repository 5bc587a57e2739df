package io.cellbus.platform.resource;

import java.util.List;

/** SQL whose parameters are written ?1, ?2 and so on. */
public record Statement(String sql, List<Object> parameters) {}
