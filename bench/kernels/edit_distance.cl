/* Levenshtein's distance from one pattern to each of many words, with a row of the table in private memory.
 */
#define LONGEST 40

kernel void edit_distance(global uchar *restrict distances, global const uchar *restrict words,
                          global const uchar *restrict lengths, constant uchar *pattern, int pattern_length)
{
    size_t id = get_global_id(0);
    global const uchar *word = words + id * LONGEST;
    int letters = lengths[id];
    uchar row[LONGEST + 1];
    for (int j = 0; j <= letters; j++)
        row[j] = j;
    for (int i = 0; i < pattern_length; i++) {
        int diagonal = i, left = i + 1;
        row[0] = left;
        for (int j = 0; j < letters; j++) {
            int above = row[j + 1];
            left = min(min(left, above) + 1, diagonal + (word[j] != pattern[i]));
            row[j + 1] = left;
            diagonal = above;
        }
    }
    distances[id] = row[letters];
}
