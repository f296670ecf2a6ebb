/* Counts the points inside each query box, by walking a bounding-box hierarchy with a private stack.
 * A box is (left, bottom, right, top). Node n has the children 2n and 2n + 1, and a leaf's box is a point. */
kernel void tree_search(global int *restrict counts, global const float4 *restrict queries,
                        global const float4 *restrict boxes, int leaves)
{
    float4 query = queries[get_global_id(0)];
    int stack[32], depth = 0, count = 0;
    stack[depth++] = 1;
    while (depth > 0) {
        int node = stack[--depth];
        float4 box = boxes[node];
        if (any(box.xy > query.zw) || any(box.zw < query.xy))
            continue;
        if (all(box.xy >= query.xy) && all(box.zw <= query.zw)) {
            count += leaves >> (31 - clz(node));
        } else {
            stack[depth++] = 2 * node + 1;
            stack[depth++] = 2 * node;
        }
    }
    counts[get_global_id(0)] = count;
}
