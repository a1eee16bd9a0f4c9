/* PCRE2's match limit restarts at each place in the text, and counts a scan of all of it as one
 * step, so it bounds neither `a*a*[bc]` nor much else. A metered pattern has callouts, from which a
 * match can be stopped. They are placed so that between two it does little more than pass over the
 * text:
 *
 *   - before whatever can scan far, and in each turn of a loop that has choices;
 *   - after many terms, or choices that multiply.
 *
 * One before a leading `x*` or `x+` would undo the JIT's "early fail", by which that loop is never
 * entered again within a run that it has failed on. So it is left out where that applies. */
#include "expr/regex/translator.h"

enum { MOST_WAYS = 16, MOST_TERMS = 256, SHORT_SCAN = 256, DEEPEST_LEAD = 2 };

#define METER "(?C5)"
_Static_assert(KP_AT_METER == 5, "the callout's text has its number");

static void add_meter(kp_translator *translator, size_t at) {
    if (translator->out->is_metered) {
        kp_insert_pattern(&translator->out->pattern, at, METER);
    }
}

void kp_meter_term(kp_translator *translator, size_t start, kp_term_cost cost) {
    kp_unmetered *since = &translator->unmetered;
    translator->is_past_lead |= translator->reader.depth > DEEPEST_LEAD;
    if (cost.longest > SHORT_SCAN) {
        add_meter(translator, start);
        translator->spare_meter =
            cost.may_lead && !translator->is_past_lead ? start + 1 : translator->spare_meter;
        *since = (kp_unmetered){cost.is_set ? 1 : since->ways, 0};
    } else {
        since->ways *= cost.ways;
    }
    translator->is_past_lead |= !cost.may_lead || cost.ways > 1;
    if (since->ways > MOST_WAYS || ++since->terms > MOST_TERMS) {
        add_meter(translator, translator->out->pattern.size);
        *since = (kp_unmetered){1, 0};
        translator->is_past_lead = true;
    }
}

void kp_meter_turns(kp_translator *translator, size_t start) {
    add_meter(translator, start);
}

void kp_meter_end(kp_translator *translator) {
    kp_buffer *out = &translator->out->pattern;
    if (translator->out->is_metered && translator->spare_meter > 0 &&
        !translator->out->misleads_shortcuts && !out->failed) {
        char *meter = out->data + translator->spare_meter - 1;
        out->size -= strlen(METER);
        memmove(meter, meter + strlen(METER), out->size - (translator->spare_meter - 1));
    }
}
