//! A correct program to try `faultrank labels` on: reads `grams kilometres`, prints the postage.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let line = std::io::read_to_string(std::io::stdin())?;
    let inputs = line.split_whitespace().map(str::parse).collect::<Result<Vec<i64>, _>>()?;
    let [grams, kilometres] = inputs[..] else { return Err("expected two numbers".into()) };

    // 5 for a letter. Over 50 g costs 3 more, and over 20 km doubles the whole price.
    let price = if grams > 50 { 8 } else { 5 };
    println!("{}", if kilometres > 20 { 2 * price } else { price });
    Ok(())
}
