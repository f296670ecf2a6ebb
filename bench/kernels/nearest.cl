/* The eight points nearest to each query, kept in order in private arrays that are indexed at run time. */
#define KEPT 8

kernel void nearest(global int *restrict out, global const int2 *restrict queries,
                    global const int2 *restrict points, int count)
{
    int2 query = queries[get_global_id(0)];
    int distances[KEPT], indices[KEPT];
    for (int k = 0; k < KEPT; k++) {
        distances[k] = INT_MAX;
        indices[k] = -1;
    }
    for (int i = 0; i < count; i++) {
        int2 towards = points[i] - query;
        int squared = towards.x * towards.x + towards.y * towards.y;
        if (squared >= distances[KEPT - 1])
            continue;
        int place = KEPT - 1;
#pragma nounroll
        for (; place > 0 && distances[place - 1] > squared; place--) {
            distances[place] = distances[place - 1];
            indices[place] = indices[place - 1];
        }
        distances[place] = squared;
        indices[place] = i;
    }
    for (int k = 0; k < KEPT; k++)
        out[get_global_id(0) * KEPT + k] = indices[k];
}
