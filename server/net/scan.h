/* The inner loop of HTTP scanning: finding the byte that ends a target or a field's value. The compiler's target picks
 * the vector form, so -march=native has something to change, and -DPERFEXP_PORTABLE turns vectors off. Neither form
 * reads beyond END. */
#ifndef SERVER_NET_SCAN_H
#define SERVER_NET_SCAN_H

#include <stddef.h>
#include <stdint.h>

/* The first byte that is below LIMIT or is DEL, or END. */
static inline const char *scan_below_portable(const char *at, const char *end, unsigned char limit)
{
    while (at < end && (unsigned char)*at >= limit && *at != 0x7f)
        at++;
    return at;
}

/* Each scan_block gives SCAN_BITS bits for each of SCAN_WIDTH bytes, set where scan_below_portable would stop. */
#if defined(PERFEXP_PORTABLE)
#define SCAN_NAME "portable"

#elif defined(__AVX2__)
#include <immintrin.h>
#define SCAN_NAME "avx2"
#define SCAN_WIDTH 32
#define SCAN_BITS 1

static inline uint64_t scan_block(const char *at, unsigned char limit)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    __m256i low = _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8((char)(limit - 1))), bytes);
    return (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(low, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(0x7f))));
}

#elif defined(__SSE2__)
#include <emmintrin.h>
#define SCAN_NAME "sse2"
#define SCAN_WIDTH 16
#define SCAN_BITS 1

static inline uint64_t scan_block(const char *at, unsigned char limit)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8((char)(limit - 1))), bytes);
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x7f))));
}

#elif defined(__ARM_NEON) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#include <arm_neon.h>
#define SCAN_NAME "neon"
#define SCAN_WIDTH 16
#define SCAN_BITS 4

static inline uint64_t scan_block(const char *at, unsigned char limit)
{
    uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
    uint8x16_t stops = vorrq_u8(vcltq_u8(bytes, vdupq_n_u8(limit)), vceqq_u8(bytes, vdupq_n_u8(0x7f)));
    /* NEON cannot gather one bit of each byte, but a narrowing shift gathers four. */
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(stops), 4)), 0);
}

#else
#define SCAN_NAME "portable"
#endif

/* scan_below_portable, faster. The bytes from START to AT must be readable too. */
static inline const char *scan_below(const char *start, const char *at, const char *end, unsigned char limit)
{
#ifdef SCAN_WIDTH
    for (; end - at >= SCAN_WIDTH; at += SCAN_WIDTH) {
        uint64_t stops = scan_block(at, limit);
        if (stops)
            return at + __builtin_ctzll(stops) / SCAN_BITS;
    }
    /* The tail is read as the end of a block that overlaps bytes already seen. */
    if (at < end && end - start >= SCAN_WIDTH) {
        uint64_t stops = scan_block(end - SCAN_WIDTH, limit) >> (SCAN_WIDTH - (end - at)) * SCAN_BITS;
        return stops ? at + __builtin_ctzll(stops) / SCAN_BITS : end;
    }
#else
    (void)start;
#endif
    return scan_below_portable(at, end, limit);
}

#endif
