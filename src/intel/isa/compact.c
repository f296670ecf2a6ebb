/* compact.c - expand the 8-byte form of an instruction, in which indices into the hardware's tables stand for
 * groups of fields. The tests compare every entry with iga64, which matters: Mesa 23.0 has entry 10 of
 * gen7_subregisters wrong. */
#include "intel/isa/fields.h"

typedef struct lookup {
    sw_intel_field index;     /* in the compact form */
    sw_intel_field fields[8]; /* where an entry's bits go, from its lowest; an empty one ends the list */
    uint64_t entries[32];
} lookup;

static const lookup gen7_control = {{12, 8},
                                    {{23, 8}, {31, 31}, {90, 89}},
                                    {0x00002, 0x04000, 0x04001, 0x04002, 0x04003, 0x04004, 0x04005, 0x04007,
                                     0x04008, 0x04009, 0x0400d, 0x06000, 0x06001, 0x06002, 0x06003, 0x06004,
                                     0x06005, 0x06007, 0x06009, 0x0600d, 0x06010, 0x06100, 0x08000, 0x08002,
                                     0x08004, 0x08100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100}};

static const lookup gen7_types = {
    {17, 13}, {{46, 32}, {63, 61}}, {0x8001, 0x8020, 0x8021, 0x8061, 0x80bd, 0x82fd, 0x83a1, 0x83a5,
                                     0x83bd, 0x8421, 0x8c20, 0x8c21, 0x94a5, 0x9ca4, 0x9ca5, 0xf3bd,
                                     0xf79d, 0xf7bc, 0xf7bd, 0xffbc, 0x020c, 0x803d, 0x80a5, 0x8420,
                                     0x94a4, 0x9c84, 0xa509, 0xdfbd, 0xffbd, 0xbdac, 0xa528, 0xad28}};

static const lookup gen7_subregisters = {{22, 18},
                                         {{52, 48}, {68, 64}, {100, 96}},
                                         {0x0000, 0x0001, 0x0008, 0x000f, 0x0010, 0x0080, 0x0100, 0x0180,
                                          0x0200, 0x0210, 0x0280, 0x1000, 0x1001, 0x1081, 0x1082, 0x1083,
                                          0x1084, 0x1087, 0x1088, 0x108e, 0x108f, 0x1180, 0x11e8, 0x2000,
                                          0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000, 0x701c}};

static const lookup gen7_region = {
    {34, 30}, {{88, 77}}, {0x000, 0x002, 0x010, 0x012, 0x018, 0x020, 0x028, 0x048, 0x050, 0x070, 0x078,
                           0x300, 0x302, 0x308, 0x310, 0x312, 0x320, 0x328, 0x338, 0x340, 0x342, 0x348,
                           0x350, 0x360, 0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588}};

static const lookup gen12_control = {
    {28, 24},
    {{28, 16}, {34, 31}, {95, 92}},
    {0x00004, 0x00003, 0x02000, 0x02004, 0x02003, 0x80004, 0x00024, 0xa0004, 0x00000, 0x10004, 0x00013,
     0x60004, 0x20004, 0x22004, 0x40004, 0x00104, 0xa0003, 0x00184, 0x02001, 0x00144, 0x001c4, 0x82004,
     0x00023, 0x00033, 0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003, 0x08003, 0x02024}};

static const lookup gen12_types = {{34, 30},
                                   {{43, 35}, {50, 46}, {66, 66}, {91, 88}, {98, 98}},
                                   {0xd6954, 0x06954, 0x02b54, 0x56d54, 0xd4954, 0xd2954, 0x54d54, 0x00800,
                                    0xd0954, 0x2eccc, 0xb68cc, 0x52d54, 0x96844, 0x50d54, 0x36ccc, 0x16c44,
                                    0x07154, 0x2cccc, 0x00822, 0x02844, 0x26c2a, 0x0ec22, 0x97044, 0x0694c,
                                    0x8c8cc, 0x06854, 0x2ec4c, 0x02822, 0x06834, 0x06814, 0x068d4, 0x02954}};

static const lookup gen12_subregisters = {{39, 35},
                                          {{55, 51}, {71, 67}, {103, 99}},
                                          {0x0000, 0x4000, 0x1000, 0x3000, 0x0080, 0x2000, 0x5000, 0x0008,
                                           0x0100, 0x6000, 0x7000, 0x0200, 0x0004, 0x0300, 0x0280, 0x0180,
                                           0x0380, 0x001c, 0x0010, 0x000c, 0x0018, 0x0014, 0x0002, 0x0140,
                                           0x0040, 0x0084, 0x005c, 0x0042, 0x018c, 0x0020, 0x0060, 0x6300}};

static const lookup gen12_region0 = {{51, 48},
                                     {{45, 44}, {65, 64}, {87, 80}},
                                     {0x464, 0x000, 0x466, 0x465, 0x002, 0x200, 0x240, 0x340, 0x224, 0x300,
                                      0x226, 0x344, 0x467, 0x100, 0x001, 0xf10}};

static const lookup gen12_region1 = {{55, 52},
                                     {{97, 96}, {121, 112}},
                                     {0x119, 0x000, 0x919, 0x800, 0x519, 0x8d0, 0x080, 0x089, 0x889, 0x0d0,
                                      0x0d1, 0x0c0, 0xd19, 0x400, 0xc00, 0x8d1}};

static const lookup ternary_control = {
    {28, 24},
    {{28, 16}, {34, 31}, {42, 36}, {48, 48}, {50, 50}, {82, 80}, {90, 88}, {95, 92}},
    {0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013, 0x4a540013, 0x48542013,
     0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024, 0x48542004, 0x4a542000, 0x4a550003,
     0x48542033, 0x48542023, 0x4a542033, 0x4a542023, 0x48540023, 0x48540033, 0x4a540023, 0x4a540033,
     0x48550004, 0x4a552004, 0x4a542024, 0x4a442000, 0x48540024, 0x4a550024, 0x4a542002, 0x48550003}};

static const lookup ternary_regions = {
    {34, 30},
    {{35, 35}, {47, 43}, {66, 64}, {87, 83}, {91, 91}, {98, 96}, {114, 112}},
    {0x12c300, 0x12c242, 0x16c343, 0x12c343, 0x160143, 0x16c34b, 0x14c343, 0x10c300,
     0x16c300, 0x16cb43, 0x16e343, 0x160100, 0x10c343, 0x12e300, 0x12e343, 0x12c34b,
     0x120143, 0x12c308, 0x120100, 0x16e300, 0x12cb00, 0x14c300, 0x12cb43, 0x16cb4b,
     0x14c34b, 0x16e34b, 0x162143, 0x160943, 0x16c308, 0x16cb00, 0x120943, 0x14cb43}};

static const lookup ternary_subregisters = {
    {39, 35},
    {{55, 51}, {71, 67}, {103, 99}, {119, 115}},
    {0x00000, 0x20000, 0x00180, 0xa0000, 0x80380, 0x60000, 0x40000, 0x02000, 0x01000, 0xc0000, 0x80000,
     0xe0000, 0x06000, 0x00080, 0x04000, 0x03000, 0x05000, 0x07000, 0x00100, 0x00200, 0x00300, 0x00280,
     0x00380, 0xc0380, 0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080}};

typedef struct expansion {
    sw_intel_bits compact, full;
} expansion;

static void look_up(expansion *e, const lookup *table)
{
    uint64_t entry = table->entries[sw_intel_get_field(&e->compact, table->index)];
    for (size_t i = 0; i < SW_COUNT_OF(table->fields) && table->fields[i].high != 0; i++) {
        sw_intel_set_field(&e->full, table->fields[i], entry);
        entry >>= sw_intel_field_width(table->fields[i]);
    }
}

static uint32_t get(const sw_intel_bits *bits, uint8_t high, uint8_t low)
{
    return sw_intel_get_field(bits, (sw_intel_field){high, low});
}

static void put(expansion *e, uint8_t high, uint8_t low, uint64_t value)
{
    sw_intel_set_field(&e->full, (sw_intel_field){high, low}, value);
}

static void expand_gen7(expansion *e)
{
    const sw_intel_bits *compact = &e->compact;
    look_up(e, &gen7_control);
    look_up(e, &gen7_types);
    look_up(e, &gen7_subregisters);
    look_up(e, &gen7_region);
    put(e, 27, 24, get(compact, 27, 24));
    put(e, 28, 28, get(compact, 23, 23));
    put(e, 60, 53, get(compact, 47, 40));
    put(e, 76, 69, get(compact, 55, 48));
    uint32_t index = get(compact, 39, 35), number = get(compact, 63, 56);
    if (get(&e->full, 38, 37) == 3 || get(&e->full, 43, 42) == 3) {
        put(e, 127, 96, (uint64_t)sw_sign_extend(index << 8 | number, 13));
    } else {
        put(e, 120, 109, gen7_region.entries[index]);
        put(e, 108, 101, number);
    }
}

/* Twelve bits: the top of a float, or the bottom of an integer. `type` is Gen12's code. */
static uint64_t expand_immediate(uint32_t bits, unsigned type)
{
    enum { WORD = 5, DWORD = 6, HALF = 9, SINGLE = 10 };
    if (type == HALF || type == SINGLE)
        return bits << (type == HALF ? 4 : 20);
    return type == WORD || type == DWORD ? (uint64_t)sw_sign_extend(bits, 12) : bits;
}

static void expand_gen12(expansion *e, bool is_ternary)
{
    const sw_intel_bits *compact = &e->compact;
    put(e, 15, 8, get(compact, 15, 8));
    put(e, 63, 56, get(compact, 23, 16));
    put(e, 79, 72, get(compact, 47, 40));
    put(e, 111, 104, get(compact, 63, 56));
    if (is_ternary) {
        look_up(e, &ternary_control);
        look_up(e, &ternary_regions);
        look_up(e, &ternary_subregisters);
        put(e, 127, 120, get(compact, 55, 48));
        return;
    }
    look_up(e, &gen12_control);
    look_up(e, &gen12_types);
    look_up(e, &gen12_subregisters);
    look_up(e, &gen12_region0);
    if (get(&e->full, 46, 46))
        put(e, 127, 96, expand_immediate(get(compact, 63, 52), get(&e->full, 43, 40)));
    else if (get(&e->full, 47, 47))
        put(e, 127, 96, expand_immediate(get(compact, 63, 52), get(&e->full, 91, 88)));
    else
        look_up(e, &gen12_region1);
}

sw_intel_bits sw_intel_expand(const sw_intel_target *target, uint64_t compact, bool is_ternary)
{
    expansion e = {.compact = {{compact, 0}}};
    put(&e, 6, 0, compact);
    put(&e, 30, 30, compact >> 7);
    if (target->generation == SW_INTEL_GEN12)
        expand_gen12(&e, is_ternary);
    else
        expand_gen7(&e);
    return e.full;
}
