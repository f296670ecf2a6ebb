/* The prices of a European call and put on each of many shares. */
static float normal_distribution(float x)
{
    return 0.5f * erfc(-x * M_SQRT1_2_F);
}

kernel void black_scholes(global float2 *restrict prices, global const float *restrict spots,
                          global const float *restrict strikes, global const float *restrict years,
                          float rate, float volatility)
{
    size_t i = get_global_id(0);
    float spot = spots[i], spread = volatility * sqrt(years[i]);
    float discounted = strikes[i] * exp(-rate * years[i]);
    float d = log(spot / discounted) / spread + 0.5f * spread;
    float call = spot * normal_distribution(d) - discounted * normal_distribution(d - spread);
    prices[i] = (float2)(call, call - spot + discounted);
}
