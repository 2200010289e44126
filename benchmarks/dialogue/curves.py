"""Draws learning curves as SVG."""

LEFT, RIGHT, TOP, BOTTOM = 50, 400, 40, 240
STYLES = (("#0072b2", "none"), ("#d55e00", "7 3"), ("#555555", "2 3"))
TITLE = "Hotel test dialogues wholly right"


def curves_svg(lines, most):
    """`lines` maps each name to its scores, from 0 to `most`, by percentage of the stories."""
    shares = sorted(next(iter(lines.values())))

    def x(share):
        return round(
            LEFT + 20 + (RIGHT - LEFT - 40) * (share - shares[0]) / (shares[-1] - shares[0])
        )

    def y(score):
        return round(BOTTOM - (BOTTOM - TOP) * score / most)

    def text(left, top, words, anchor="middle"):
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{words}</text>'

    parts = [f"<title>{TITLE}</title>", '<rect width="500" height="290" fill="white"/>']
    parts.append(text(LEFT, 22, f"{TITLE}, of {most}", "start"))
    for score in range(0, most + 1, 5):
        parts.append(f'<path d="M{LEFT} {y(score)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(score) + 4, score, "end"))
    parts += [text(x(share), BOTTOM + 18, f"{share}%") for share in shares]
    parts.append(text((LEFT + RIGHT) // 2, BOTTOM + 38, "share of the training stories"))
    for place, (name, scores) in enumerate(lines.items()):
        colour, dashes = STYLES[place]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        points = [(x(share), y(scores[share])) for share in shares]
        parts.append(f'<path d="M{"L".join(f"{a} {b}" for a, b in points)}" {stroke}/>')
        parts += [f'<circle cx="{a}" cy="{b}" r="3" fill="{colour}"/>' for a, b in points]
        parts.append(f'<path d="M{RIGHT + 14} {TOP + 20 * place}h26" {stroke}/>')
        parts.append(text(RIGHT + 46, TOP + 20 * place + 4, name, "start"))
    size = 'width="500" height="290" viewBox="0 0 500 290" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
