package io.cellbus.routing.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.stored.RouterNotes;
import io.cellbus.routing.topology.Cut;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final long INBOX = 5;

    private final Timeline timeline = new Timeline(RouterNotes.getDefaultInstance(), INBOX);

    private static List<Long> versions(Timeline timeline, long... offsets) {
        return Arrays.stream(offsets).map(timeline::versionAt).boxed().toList();
    }

    @Test
    void aCutNeverChangesTheVersionOfWhatWasRouted() {
        timeline.adopt(new Cut(1, 1, INBOX, 10), 0);
        timeline.adopt(new Cut(1, 2, INBOX, 12), 20);
        timeline.adopt(new Cut(1, 3, INBOX, 30), 20);
        timeline.adopt(new Cut(1, 4, INBOX, 25), 20);

        assertThat(versions(timeline, 9, 10, 19, 20, 29, 30)).containsExactly(0L, 1L, 1L, 2L, 2L, 4L);
    }

    @Test
    void itResumesFromItsNotesAndANewInboxStartsAtTheLatestVersion() {
        timeline.adopt(new Cut(1, 1, INBOX, 10), 0);
        timeline.adopt(new Cut(1, 2, INBOX, 20), 0);
        timeline.forgetBefore(15);
        RouterNotes notes = timeline.writeTo(RouterNotes.newBuilder()).build();

        assertThat(notes.getOffsetsList()).containsExactly(10L, 20L);
        assertThat(versions(new Timeline(notes, INBOX), 15, 20)).containsExactly(1L, 2L);
        assertThat(versions(new Timeline(notes, INBOX + 1), 0, 15)).containsExactly(2L, 2L);
    }
}
