/* The lanes that an access touches only because Huawei's compiler dropped its mask, and loads of own stores.

   Neither changes a value here. A store without its mask reads the tile, merges its own lanes in, and writes all
   of it back, which undoes whatever another program stores there meanwhile. An atomic add adds zero. */

#include "spans.h"

void tab_unmasked(Launch *launch, i64 site, i64 size, i64 count, const i64 *address, const u8 *mask, int use) {
    /* The lanes of waived stores are kept apart, or they would excuse those of another store on the same page. */
    int written_back = is_waived(launch, MERGES_MEET, site) ? UPDATED : READ;
    for (i64 i = 0, run; i < count; i += run) {
        run = 1;
        if (mask[i]) continue;
        while (i + run < count && !mask[i + run] && address[i + run] == address[i] + run * size) run++;
        Span *span = find(launch, address[i], run * size);
        if (!span) {
            while (find(launch, address[i], size)) i++;
            if (use == READ) return notice(launch, site, STRAYED, address[i]);
            if (goes_on(launch, MERGES_OUTSIDE, site, address[i])) return;
            tab_fault(launch, MERGES_OUTSIDE, site, address[i]);
        }
        if (use == WRITTEN && span->stores)
            tab_share(launch, site, span->stores, span->origin + offset_of(address[i]), run * size, written_back);
    }
}

void tab_reloaded(Launch *launch, i64 site, i64 size, i64 count, const i64 *address, const u8 *mask) {
    for (i64 i = 0; i < count; i++) {
        Span *span = mask && !mask[i] ? 0 : find(launch, address[i], size);
        if (span && span->stores && tab_has_stored(launch, span->stores, span->origin + offset_of(address[i])))
            return notice(launch, site, RELOADED, address[i]);
    }
}
