package io.cellbus.streaming.input;

/** Bounds the bytes that many workers hold on their way in or out. Any thread may call it. */
public final class Room {
    private final long capacity;
    private long used;

    public Room(long capacity) {
        this.capacity = capacity;
    }

    /** The second half is for what cannot wait. */
    public synchronized boolean isAmple() {
        return used < capacity / 2;
    }

    public Claim newClaim() {
        return new Claim();
    }

    /** It starts with no bytes. */
    public final class Claim {
        private long bytes;
        private boolean released;

        /** Any size fits while the others leave some room, so that a large one is never starved. */
        public boolean tryResize(long wanted) {
            synchronized (Room.this) {
                if (released || (wanted > bytes && used - bytes >= capacity)) {
                    return false;
                }
                resize(wanted);
                return true;
            }
        }

        public void resize(long taken) {
            synchronized (Room.this) {
                used += taken - bytes;
                bytes = taken;
            }
        }

        /** No later {@link #tryResize} succeeds. */
        public void release() {
            synchronized (Room.this) {
                resize(0);
                released = true;
            }
        }
    }
}
