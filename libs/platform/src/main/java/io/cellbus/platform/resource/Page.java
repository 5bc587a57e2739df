package io.cellbus.platform.resource;

import com.google.protobuf.Message;
import java.util.List;

/** Resources in name order, and the token of the next page, which is empty on the last. */
public record Page<T extends Message>(List<Resource<T>> resources, String nextToken) {}
